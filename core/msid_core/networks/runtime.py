"""ONNX Runtime, set up to send nothing anywhere and to leave the threads to us."""

import os
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

MODELS = Path(str(files("msid_assets"))) / "models"


@cache
def session(path: Path) -> Any:
    """Any number of threads may run it at once, each on its own core."""
    # Its official builds report usage to Microsoft, and only this variable stops that before the first event.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # It would keep a memory plan for every length of input, and hold on to its largest buffers.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
