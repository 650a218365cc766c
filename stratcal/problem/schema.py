"""What every part of a config shares."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, model_validator

from stratcal.errors import suggestion


class Section(BaseModel):
    """A table of the config. Unknown keys are refused, and so are NaN and infinity."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'; {suggestion(key, cls.model_fields)}")
        return given

    def input_files(self) -> Iterator[Path]:
        yield from _paths_in(self.model_dump())

    def given(self, *keys: str) -> list[str]:
        """Those of the keys that have a value."""
        return [key for key in keys if getattr(self, key) is not None]


def _paths_in(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(item)


def _in_data_folder(is_there: Callable[[Path], bool], path: Path, info: ValidationInfo) -> Path:
    found = Path((info.context or {}).get("data", "")) / path.expanduser()
    if not is_there(found):
        raise ValueError(
            f"there is no file {found}; mend its name, or give the folder of the input files "
            "with --set data=PATH"
        )
    return found


InputFile = Annotated[Path, AfterValidator(partial(_in_data_folder, Path.is_file))]
InputPath = Annotated[Path, AfterValidator(partial(_in_data_folder, Path.exists))]  # or a folder
Positive = Annotated[float, Field(gt=0)]
Count = Annotated[int, Field(ge=1, strict=True)]
