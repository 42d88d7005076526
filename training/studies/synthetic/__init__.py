"""The `synthetic` study: drawn birds and simulated observers."""
