"""`validation.html`, and the same in brief for the terminal."""

from collections.abc import Iterator

import xarray as xr


def validation_lines(tree: xr.DataTree) -> Iterator[str]:
    yield tree["summary"].to_dataset(inherit=False).to_dataframe().round(3).to_string(index=False)
