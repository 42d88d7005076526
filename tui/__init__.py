"""Textual screens and widgets. They show events and stored results, and compute nothing."""
