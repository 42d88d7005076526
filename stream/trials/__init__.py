"""Markers, and the trials that they cut from a stream of fixations."""
