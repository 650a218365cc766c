"""Do the 90% bands hold the blind wells' values, over truths drawn from the prior?"""

import subprocess

import pytest

from tests.campaign.test_validate import summary

pytestmark = pytest.mark.slow


@pytest.fixture
def coverage(command, configs, tmp_path):
    def coverage(name):
        subprocess.run(command("validate", configs / name, "--out", tmp_path, ranks=2), check=True)
        rows = summary(tmp_path).loc[["thickness", "all fractions"]]
        return rows.inside / rows["count"]

    return coverage


def test_the_default_bands_hold_about_nine_values_in_ten(coverage):
    assert coverage("showcase.toml").between(0.86, 0.94).all()


def test_the_papers_bands_hold_fewer(coverage):
    assert coverage("patani2021.toml").max() < 0.86
