"""Simulated gaze samples, made from sequences of fixations."""
