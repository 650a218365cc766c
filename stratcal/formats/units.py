"""Units, as files and people spell them, and what each is in the model's own."""

from collections.abc import Mapping, Sequence

from stratcal.errors import InputError
from stratcal.formats.decimals import is_number
from stratcal.formats.header import name_key

Units = Mapping[str, float]
FOOT = 0.3048
LENGTHS: Units = {"m": 1, "ft": FOOT, "km": 1000}  # in m
AGES: Units = {"Ma": 1, "ka": 1e-3}  # in Ma
RATES: Units = {"m/My": 1, "ft/My": FOOT, "m/ky": 1000, "cm/ky": 10, "mm/yr": 1000}  # in m/My
RAINFALL: Units = {"mm/yr": 1, "m/yr": 1000}  # in mm/yr
COORDINATES: Units = {"m": 1e-3, "km": 1, "ft": FOOT / 1000, "degrees": 1}  # in km, or degrees

SPELLINGS = {
    "m": ("m", "metre", "metres", "meter", "meters", "mbsf"),
    "ft": ("ft", "feet", "foot"),
    "km": ("km", "kilometre", "kilometres", "kilometer", "kilometers"),
    "cm": ("cm",),
    "mm": ("mm",),
    "degrees": ("degrees", "degree", "deg"),
    "Ma": ("ma", "my", "myr", "mya"),
    "ka": ("ka", "ky", "kyr", "ka_bp"),
    "yr": ("yr", "year", "years"),
    "ms": ("ms", "msec", "milliseconds", "twt"),  # known so that a map of times is refused
}
_UNIT_OF = {word: unit for unit, words in SPELLINGS.items() for word in words}
_SPANS = {"Ma": "My", "ka": "ky", "yr": "yr"}


def unit_in(name: str) -> str | None:
    """The last unit in a name: 'Age [ka BP]' gives ka, and 'rate_m_per_my' gives m/My."""
    words = [word for word in name_key(name).split("_") if word != "per"]
    for before, word in reversed(list(zip(["", *words], words, strict=False))):
        unit = _UNIT_OF.get(word)
        if unit in _SPANS and before in _UNIT_OF and _UNIT_OF[before] not in _SPANS:
            return f"{_UNIT_OF[before]}/{_SPANS[unit]}"
        if unit and not (unit in _SPANS and before.isdigit()):  # "at 65 Ma" is a date
            return unit
    return None


def is_row_of_units(cells: Sequence[str]) -> bool:
    keys = [name_key(cell) for cell in cells]
    return any(key in _UNIT_OF for key in keys) and not any(map(is_number, cells))


def settled_unit(where: str, stated: str | None, given: str | None, key: str, known: Units) -> str:
    """The unit that the file states or the config's `key` gives. One must, and they must agree."""
    if stated and given and stated != given:
        raise InputError(
            f'{where} is in {stated}, but the config has {key} = "{given}"; '
            "remove that key, or correct the file"
        )
    if (unit := stated or given) is None:
        choices = " or ".join(f'"{name}"' for name in known)
        raise InputError(f"{where} has no stated unit; add {key} = {choices}")
    if unit not in known:
        raise InputError(f"{where} is in {unit}; give it in {' or '.join(known)}")
    return unit
