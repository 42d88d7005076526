"""Reading gaze files, and writing recordings."""
