"""The attention, GAT and KAR experiments, from a study to a stored result."""
