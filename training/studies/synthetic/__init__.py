"""The `synthetic` study: drawn beetles and simulated observers."""
