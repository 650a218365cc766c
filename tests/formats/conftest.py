import pytest


@pytest.fixture
def saved(tmp_path):
    """Saves text, line endings untouched, and gives the path."""

    def save(text, name="input.csv"):
        path = tmp_path / name
        path.write_bytes(text.encode())
        return path

    return save
