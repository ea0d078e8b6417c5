"""Everything that needs torch. Only a worker process imports this."""

import os

# transformers reads these when it is imported. Without them, even loading a local folder can
# contact the Hub.
os.environ.update(
    HF_HUB_OFFLINE="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_PROGRESS_BARS="1",
    DISABLE_SAFETENSORS_CONVERSION="1",
    USE_HUB_KERNELS="0",
    PYTORCH_ENABLE_MPS_FALLBACK="1",
    # cuBLAS repeats its results only with a fixed workspace.
    CUBLAS_WORKSPACE_CONFIG=":4096:8",
)
# By default a thread of torch spins while it waits for the others. If another program is busy on
# one of the cores, that takes the time which the others need, and a step gets several times slower.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
