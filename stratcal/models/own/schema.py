"""The `[model]` table of a user's own model."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    PlainSerializer,
    StrictFloat,
    StrictInt,
    Tag,
    model_validator,
)

from stratcal.models.own.output_schema import FileOutputSettings, OutputSettings, RunFile
from stratcal.problem.priors import Prior
from stratcal.problem.schema import Count, InputFile, InputPath, Section

MOST_PARAMETERS = 5000
# Dimensions of results.nc, and columns that stand beside the parameters' in tables.
RESERVED = (
    "chain",
    "draw",
    "member",
    "percentile",
    "parameter",
    "output",
    "run",
    "failed_in",
    "reason",
)


def _usable_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.:-]{0,199}", name):
        raise ValueError("a name takes letters, digits and _ . : - and no spaces; rename it")
    if name.lower() in RESERVED:
        raise ValueError(f"the results use the name '{name}' themselves; choose another")
    return name


Name = Annotated[str, AfterValidator(_usable_name)]


class OwnPrior(Prior):
    unit: str = ""
    """For the report and the results."""
    group: str = "parameters"
    """Parameters of one group are drawn together in the report."""


def _kind_of_input(given: Any) -> str:
    if isinstance(given, dict | Prior):
        return "<prior>"
    return "<whole>" if type(given) is int else "<number>"


Input = Annotated[
    Annotated[StrictInt, Tag("<whole>")]
    | Annotated[StrictFloat, Tag("<number>")]
    | Annotated[OwnPrior, Tag("<prior>")],
    Discriminator(_kind_of_input),
]


class OwnSettings(Section):
    parameters: Annotated[dict[Name, Input], Field(max_length=MOST_PARAMETERS)] = {}
    """A prior for each number to calibrate, and a plain number for each that is fixed."""
    version: str | int | None = None
    """Change it to set stored runs aside, after an edit that stratcal cannot see."""


def _as_reference(function: Any) -> str:
    return str(getattr(function, "__name__", function if isinstance(function, str) else "function"))


def _is_a_function(given: Any) -> Any:
    if not (callable(given) or (isinstance(given, str) and ":" in given)):
        raise ValueError('write it as "file.py:name" or "package.module:name"')
    return given


class FunctionSettings(OwnSettings):
    kind: Literal["function"]
    """A Python function."""
    function: Annotated[
        str | Callable[..., Any], BeforeValidator(_is_a_function), PlainSerializer(_as_reference)
    ]
    """`"file.py:name"` or `"package.module:name"`."""
    batch: bool = False
    """Whether it takes many members at once, with each parameter as an array."""
    arrays: Literal["numpy", "cupy", "either"] = "numpy"
    """What a batch is given as. `"either"` takes CuPy when there is a GPU."""
    depends_on: list[InputPath] | None = None
    """Files and folders that it reads; if left out, the files that its source names."""
    outputs: Annotated[dict[Name, OutputSettings], Field(min_length=1)]
    """What it returns."""

    @model_validator(mode="after")
    def _has_a_batch_for_the_gpu(self) -> Self:
        if self.arrays != "numpy" and not self.batch:
            raise ValueError("only a batch is given as arrays; set batch = true, or remove arrays")
        return self


def _as_commands(given: Any) -> Any:
    if isinstance(given, str):
        raise ValueError('no shell splits it; write it as a list, such as ["mf6", "--silent"]')
    is_one = isinstance(given, list) and not any(isinstance(word, list) for word in given)
    return [given] if is_one else given


Command = Annotated[list[Annotated[str, Field(coerce_numbers_to_str=True)]], Field(min_length=1)]


class ProgramSettings(OwnSettings):
    kind: Literal["program"]
    """An external program."""
    command: Annotated[list[Command], BeforeValidator(_as_commands)]
    """The program and its arguments as a list, or several such lists to run in turn."""
    templates: dict[RunFile, InputFile] = {}
    """Each input file to write, and its template."""
    files: list[InputPath] = []
    """Files, and folders whose contents are copied into each run's folder."""
    links: list[InputPath] = []
    """Large files or folders that runs only read, which are linked and not copied."""
    stdin: RunFile | None = None
    """A file of the run's folder that each command reads as its standard input."""
    environment: dict[str, str] = {}
    """Variables to set for the program."""
    retries: Annotated[int, Field(ge=0, le=10, strict=True)] = 1
    """Further tries of a run that fails, each in a fresh folder."""
    open_end: bool = False
    """Accepts a number with which an output file ends, though it might be cut short."""
    keep_folders: bool = False
    """Keeps the folders of runs that succeed too, in `kept/`."""
    scratch: bool = False
    """Runs in the node's own `TMPDIR`, not in the campaign's folder."""
    outputs: Annotated[dict[Name, FileOutputSettings], Field(min_length=1)]
    """What it writes."""


class ElsewhereSettings(OwnSettings):
    kind: Literal["elsewhere"]
    """Runs that are made on another machine, and imported."""
    digits: Annotated[Count, Field(ge=3, le=17)] | None = None
    """Rounds the designs to so many significant digits, if the simulator takes no more."""
    outputs: Annotated[dict[Name, OutputSettings], Field(min_length=1)]
    """What the imported tables hold."""
