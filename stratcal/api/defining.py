"""The ways to a `Campaign`: from a file, from a dict, or from a function."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from stratcal.api.campaign import Campaign
from stratcal.api.results import Place
from stratcal.api.tables import plain
from stratcal.campaign.config.loading import read_config

UNNAMED = Path("campaign")  # in messages, where a file's name would be


def load(config: Place, changes: Mapping[str, Any] | None = None) -> Campaign:
    """The campaign of a TOML file, which is read again at each call.

    `changes` are those of `--set`, such as `{"surrogate.runs": 500}`.
    """
    path = Path(config).expanduser().absolute()
    return Campaign(partial(read_config, path), path).changed(changes or {})


def from_dict(config: Mapping[str, Any]) -> Campaign:
    """The campaign of a whole config, for any kind of model. Paths start at the working folder."""
    table = {"title": UNNAMED.name, "data": "."} | plain(config)
    return Campaign(partial(plain, table), UNNAMED).changed({"data": table["data"]})


def define(
    function: Callable[..., Any] | str,
    *,
    parameters: Mapping[str, Any],
    outputs: Mapping[str, Mapping[str, Any]] | Sequence[str],
    observations: Mapping[str, Mapping[str, Any]] | None = None,
    batch: bool = False,
    model: Mapping[str, Any] | None = None,
    **tables: Any,
) -> Campaign:
    """The campaign of a Python function, or of `"file.py:name"`.

    Args:
        function: Takes the parameters and the outputs' axes by name. Returns the one output, or a
            dict of them.
        parameters: A prior for each number to calibrate, and a number for each that is fixed.
        outputs: The tables of `[model.outputs]`, or just the names if each is one number.
        observations: The tables of `[observations]`. Only calibrating needs them.
        batch: Whether the function takes many members at once, with each parameter as an array.
        model: Other keys of `[model]`, such as `version` or `depends_on`.
        tables: Other keys of the config, such as `seed=1` or `surrogate={"runs": 500}`.
    """
    if isinstance(outputs, Sequence):
        outputs = {name: {} for name in ([outputs] if isinstance(outputs, str) else outputs)}
    own = {"function": function, "parameters": parameters, "outputs": outputs, "batch": batch}
    config = {
        "title": getattr(function, "__name__", UNNAMED.name),
        "model": {"kind": "function", **own, **(model or {})},
        "observations": observations,
    }
    return from_dict(config | tables)
