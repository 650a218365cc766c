"""A model that fails in a chosen way when its first parameter is above a bar."""

import os
import signal
import time
from dataclasses import dataclass

import numpy as np


@dataclass
class Flaky:
    model: object
    fault: str
    bar: float

    @property
    def parameters(self):
        return self.model.parameters

    @property
    def identity(self):
        return self.model.identity

    def simulate(self, values, device):
        records, bad = self.model.simulate(values, device), values[:, 0] > self.bar
        if bad.any() and self.fault == "raise":
            raise ZeroDivisionError("=1/0\nin <b>line</b> 3")
        if bad.any() and self.fault == "hang":
            time.sleep(600)
        if bad.any() and self.fault == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        records["elevation"][bad] = np.nan
        return records
