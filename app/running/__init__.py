"""Starting a live run: its preparation, and what stands in front of it."""
