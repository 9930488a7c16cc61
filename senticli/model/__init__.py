"""From a recipe to a network, the model folder, and prediction."""

import os

# ONNX Runtime reports its use to Microsoft, and stores a device id, unless this is set first.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
