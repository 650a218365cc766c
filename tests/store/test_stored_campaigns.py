"""Campaigns that were stored in each format must open and resume in every later release."""

import json
import shutil
from pathlib import Path

import pytest
import xarray as xr

from stratcal import methods
from stratcal.models.basin import model as basin
from stratcal.store.progress import read_progress

CONFIGS = sorted(Path(__file__).parent.glob("format*/*.toml"))
NUMERICS = {"methods": methods.NUMERICS_VERSION, "basin": basin.NUMERICS_VERSION}


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_campaign_opens_and_resumes_with_its_work(stratcal, config, tmp_path):
    folder = shutil.copytree(config.with_suffix(""), tmp_path / "campaign")
    stored = xr.load_datatree(folder / "results.nc")
    assert "finished" in stratcal("status", folder).stdout
    stratcal("report", folder)
    assert "Stored campaign" in (folder / "report.html").read_text()

    stratcal("run", config, "--out", folder, status=3 if "posterior" in stored.children else 0)
    if json.loads((config.parent / "numerics.json").read_text()) != NUMERICS:
        # What the new numerics touch is computed again, beside the old work.
        shards = list(config.with_suffix("").glob("shards/*"))
        assert shards and all((folder / "shards" / shard.name).exists() for shard in shards)
        return
    assert all(stage.done == stage.reused > 0 for stage in read_progress(folder).stages)
    resumed = xr.load_datatree(folder / "results.nc")
    for group in stored.subtree:
        for name, values in group.data_vars.items():
            xr.testing.assert_allclose(resumed[group.path][name], values, rtol=1e-4, atol=1e-6)
