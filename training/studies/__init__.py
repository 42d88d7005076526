"""Studies: public, simulated, and a user's own."""
