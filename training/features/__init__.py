"""Image features from pretrained backbones: computed once, cached, and exported to ONNX."""
