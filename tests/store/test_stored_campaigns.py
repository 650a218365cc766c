"""Campaigns that were stored in each format must open and resume in every later release."""

import shutil
from pathlib import Path

import pytest
import xarray as xr

from stratcal.store.progress import read_progress

CONFIGS = sorted(Path(__file__).parent.glob("format*/*.toml"))


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_campaign_opens_and_resumes_without_computing_anything(stratcal, config, tmp_path):
    folder = shutil.copytree(config.with_suffix(""), tmp_path / "campaign")
    stored = xr.load_datatree(folder / "results.nc")
    assert "finished" in stratcal("status", folder).stdout
    stratcal("report", folder)
    assert "Stored campaign" in (folder / "report.html").read_text()

    stratcal("run", config, "--out", folder, status=3 if "posterior" in stored.children else 0)
    assert all(stage.done == stage.reused > 0 for stage in read_progress(folder).stages)
    resumed = xr.load_datatree(folder / "results.nc")
    for group in stored.subtree:
        for name, values in group.data_vars.items():
            xr.testing.assert_allclose(resumed[group.path][name], values, rtol=1e-4, atol=1e-6)
