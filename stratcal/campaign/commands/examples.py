"""`stratcal init`. The package's `examples` is a link to `configs`, so wheels carry those."""

import shutil
from pathlib import Path

from stratcal.errors import InputError, suggestion
from stratcal.files import explaining_failed_writes

SHIPPED = Path(__file__).parents[2] / "examples"
# Each is a config and a folder of the same name.
EXAMPLES = ("showcase", "aquifer", "function", "modflow", "tracer")
OTHER_NAMES = {"basin": "showcase", "modflow6": "modflow", "mf6": "modflow"}


def write_example(example: str, folder: Path) -> Path:
    """Returns its config. Nothing is written if anything would be overwritten."""
    name = OTHER_NAMES.get(example.lower(), example.lower())
    if name not in EXAMPLES:
        raise InputError(f"there is no example '{example}'; {suggestion(example, EXAMPLES)}")
    config, inputs = folder / f"{name}.toml", folder / name
    for path in (config, inputs):
        if path.exists():
            raise InputError(f"{path} is there already; choose another folder")
    with explaining_failed_writes(config):
        # File by file, since a read-only installation's permissions must not be copied.
        for source in (SHIPPED / config.name, *(SHIPPED / name).rglob("*")):
            if source.is_file() and "__pycache__" not in source.parts[-2:]:
                target = folder / source.relative_to(SHIPPED)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
    return config
