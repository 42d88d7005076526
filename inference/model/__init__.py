"""The model file, its runtime and the live class embeddings."""
