import numpy as np
import pytest

from stratcal.models.basin.model import Basin
from stratcal.models.basin.schema import BasinSettings

STILL = {"ks_land": 0, "ks_sea": 0, "kw_land": 0, "kw_sea": 0, "max_erosion": 0}
UNITS = {"subsidence": "m_per_my", "uplift": "m_per_my", "rain": "mm_per_yr"}


@pytest.fixture
def basin(tmp_path):
    """Builds a basin in which nothing happens but what a test asks for. Arrays become map files."""

    def build(nx, ny, cell_km=1, open_edges=(), transport=None, grid=None, **settings):
        for key, value in settings.items():
            if isinstance(value, np.ndarray):
                y, x = (np.indices((ny, nx)) + 0.5) * cell_km
                rows = np.column_stack(
                    [x.ravel(), y.ravel(), np.broadcast_to(value, x.shape).ravel()]
                )
                column = f"{key}_{UNITS.get(key, 'm')}"
                path = tmp_path / f"{key}.csv"
                np.savetxt(path, rows, "%.6f", ",", header=f"x_km,y_km,{column}", comments="")
                settings[key] = {"file": path, "column": column}
        table = {
            "kind": "basin",
            "grid": {"nx": nx, "ny": ny, "cell_km": cell_km, "open_edges": open_edges}
            | (grid or {}),
            "ages": [1, 0],
            "elevation": -100,
            "subsidence": 0,
            "basement": {"sand": 1},
            "lithologies": {"sand": {}},
            "transport": STILL | (transport or {}),
        }
        return Basin(BasinSettings.model_validate(table | settings))

    return build


@pytest.fixture
def history():
    """Runs a basin's median member: thickness by interval, lithology, y and x, and elevation."""

    def run(model):
        record = model.simulate(model.parameters.median(), "cpu")
        return record["thickness"][0].astype(float), record["elevation"][0].astype(float)

    return run
