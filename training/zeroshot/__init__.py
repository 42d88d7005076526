"""Zero-shot learning from gaze: training, the protocol, its controls and the paper's tables."""
