"""The browser of stored results."""
