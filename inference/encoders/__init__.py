"""The image encoders behind `load_encoder`. None needs torch."""
