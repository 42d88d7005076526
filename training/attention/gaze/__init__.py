"""Gaze maps and what follows from them. Nothing here needs torch."""
