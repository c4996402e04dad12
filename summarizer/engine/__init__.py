"""Run the models fast: converted to int8 on a CPU, or as they are in torch on CUDA.

OpenVINO runs graphs, and CTranslate2 runs a BART with its search.
"""

import os
import shutil
import sys
from functools import cache

# OpenVINO reports each import to Google Analytics, unless it finds this module missing.
sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]


@cache
def has_cuda() -> bool:
    if not shutil.which("nvidia-smi"):  # which spares the seconds that torch takes to import
        return False
    import torch

    return torch.cuda.is_available()


def thread_count() -> int:
    """OMP_NUM_THREADS, or 0 for the engine's own choice."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdecimal() else 0
