"""Teach an image classifier new classes by looking at pictures, live."""

import os

# ONNX Runtime reports usage to its maker unless told otherwise before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
