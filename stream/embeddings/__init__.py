"""From a scanpath to a vector."""
