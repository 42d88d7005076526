"""XDF, the file format of LSL recordings."""
