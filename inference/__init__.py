"""The model file, the live pipeline and its events."""
