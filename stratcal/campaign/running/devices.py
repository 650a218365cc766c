"""Chooses between the CPU and the GPU at start-up."""

from typing import Literal

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.backends.devices import Device
from stratcal.errors import InputError
from stratcal.models.own.model import OwnModel
from stratcal.parallel.interrupts import interruptible
from stratcal.problem.model import Model

DeviceChoice = Literal["auto", "cpu", "cuda"]
# Thresholds in a model magnify rounding, so devices agree only to about the time step's error.
MATCH = 0.03


def choose_device(model: Model, choice: DeviceChoice, has_gpu: bool) -> Device:
    if isinstance(model, OwnModel) and "cuda" not in model.devices:
        return "cpu"  # a program still gets its rank's card, and a function may use it by itself
    if isinstance(model, OwnModel) and "cpu" not in model.devices:
        if has_gpu:
            return "cuda"
        raise InputError(
            'model.arrays: "cupy" needs CuPy and a GPU for every rank; check nvidia-smi and the '
            'cuda extra, or write "either" if the function can take NumPy\'s arrays too'
        )
    if choice == "cuda" and not has_gpu:
        raise InputError(
            "--device cuda needs an NVIDIA GPU for every rank, and one has none that works; use "
            "--device cpu, or check nvidia-smi and install the extra with pip install '.[cuda]'"
        )
    if choice == "cpu" or not has_gpu:
        return "cpu"
    if not (fault := _gpu_fault(model)):
        return "cuda"
    if choice == "cuda":
        raise InputError(f"--device cuda: {fault}; use --device cpu")
    print(f"Using the CPU, since {fault}.", flush=True)
    return "cpu"


def _gpu_fault(model: Model) -> str | None:
    member = model.parameters.median()
    expected = _flattened(interruptible(model.simulate, member, "cpu"))
    try:
        found = _flattened(model.simulate(member, "cuda"))
    except Exception as error:
        return f"the GPU could not run the model ({type(error).__name__}: {error})"
    if np.linalg.norm(found - expected) <= MATCH * np.linalg.norm(expected):
        return None
    return "a member run on the GPU did not match the same member on the CPU"


def _flattened(records: Arrays) -> Floats:
    return np.concatenate([record.ravel() for record in records.values()], dtype=float)
