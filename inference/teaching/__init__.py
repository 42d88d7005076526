"""Teaching classes by gaze, and predicting with them."""
