"""The protocol, its controls, and the result that they make."""
