"""What an area is given: the options, its sizes, and a scratch folder."""

import sys
import tempfile
from argparse import Namespace
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from harness.processes import NotInstalled, apart

CLI, API = "Command", "Python"


@dataclass(frozen=True)
class Bench:
    options: Namespace
    scratch: Path

    @property
    def seed(self):
        return self.options.seed

    def rng(self):
        return np.random.default_rng(self.seed)

    def folder(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def pick(self, real, rehearsal):
        return rehearsal if self.options.quick else real

    def sizes(self, usual, tiny):
        return self.pick((usual, 10 * usual), (tiny, 2 * tiny))

    def cases(self, usual, tiny):
        """Routes and sizes. A rehearsal takes each route once."""
        return self.pick(
            list(product((CLI, API), self.sizes(usual, tiny))), [(CLI, tiny), (API, tiny)]
        )

    def peer(self, name, *arguments):
        """What `module:function` of peers/ returns, or None if no Python has what it imports."""
        cost = self.whole_peer(name, *arguments)
        return cost and cost.value

    def whole_peer(self, name, *arguments):
        """The same with the cost of its process, start-up and all."""
        for python in filter(None, (sys.executable, self.options.peer_python)):
            try:
                return apart(f"peers.{name}", *arguments, python=python)
            except NotInstalled:
                continue
        return None

    def reference(self, model, *arguments):
        """The same for a model's plain reference program."""
        if not self.options.reference:
            return None
        path = self.options.reference / model / "reference.py"
        return self.peer(f"references:{model}", path, *arguments)
