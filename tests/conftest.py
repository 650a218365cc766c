from pathlib import Path

import pytest

from stratcal.campaign.study import load_study


@pytest.fixture(scope="session")
def configs():
    return Path(__file__).parents[1] / "configs"


@pytest.fixture(scope="session")
def showcase(configs):
    return load_study(configs / "showcase.toml")
