"""Gaze samples and what is computed from them, live or offline."""
