"""The process that docs/architecture.md adds, in a copy of the package."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from stratcal.models.basin.processes import Floor

ROOT = Path(__file__).parents[3]
CONFIG = """
[model]
kind = "basin"
grid = { nx = 3, ny = 1, cell_km = 1 }
ages = [2, 0]
elevation = { ramp = { start = -150, end = 50, azimuth = 90 } }
subsidence = 0
basement = { sand = 1 }
transport = { ks_land = 0, ks_sea = 0, kw_land = 0, kw_sea = 0, max_erosion = 0 }
lithologies = { sand = {}, ooze = { fall_out = { uniform = [5, 50] } } }
"""
SIMULATE = """
import numpy as np, pathlib
from stratcal.campaign.study import load_study
model = load_study(pathlib.Path("basin.toml")).problem.model
assert model.parameters.names == ["ooze_fall_out"]
np.save("thickness.npy", model.simulate(np.array([[10.0], [40.0]]), "cpu")["thickness"])
"""


def test_the_pages_process_settles_at_its_rate_until_the_sea_is_full(tmp_path):
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    [(name, source)] = re.findall(r"Save it as `(\S+)`:\n\n```python\n(.*?)```", page, re.DOTALL)
    skipped = shutil.ignore_patterns("examples", "*.nb[ci]")
    shutil.copytree(ROOT / "stratcal", tmp_path / "stratcal", ignore=skipped)
    (module := tmp_path / name).write_text(source, encoding="utf-8")
    with module.with_name("__init__.py").open("a") as registry:
        registry.write("from .fall_out import FallOut\nPROCESSES.append(FallOut)\n")
    (tmp_path / "basin.toml").write_text(CONFIG)
    subprocess.run([sys.executable, "-c", SIMULATE], cwd=tmp_path, check=True)
    sand, ooze = np.load(tmp_path / "thickness.npy")[:, 0, :, 0].transpose(1, 0, 2)
    np.testing.assert_allclose(ooze, [[20, 20, 0], [80, 50, 0]], atol=0.02)
    assert not sand.any()


def test_two_processes_cannot_share_a_fields_name(basin, monkeypatch):
    monkeypatch.setattr(Floor, "work", lambda *_: {"water": (1,)})
    with pytest.raises(TypeError, match="field called 'water'"):
        basin(1, 1).members(np.zeros((1, 0)))
