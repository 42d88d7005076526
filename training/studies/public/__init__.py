"""The published studies, read from the data folder."""
