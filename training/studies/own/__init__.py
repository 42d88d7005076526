"""The parts of a user's study folder."""
