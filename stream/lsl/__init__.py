"""The LSL boundary: finding, reading and sending streams."""
