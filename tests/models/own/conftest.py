import textwrap

import pytest

from stratcal.campaign.study import load_study


@pytest.fixture
def study(tmp_path):
    """Writes a config and other files, and loads it. A script is made executable."""

    def study(config, sets=(), **files):
        for name, text in files.items():
            path = tmp_path / ".".join(name.rsplit("_", 1))
            path.write_bytes(textwrap.dedent(text).lstrip("\n").encode())
            path.chmod(0o755 if path.suffix == ".sh" else 0o644)
        (tmp_path / "model.toml").write_text(textwrap.dedent(config))
        return load_study(tmp_path / "model.toml", sets)

    return study
