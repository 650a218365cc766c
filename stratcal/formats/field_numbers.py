"""Numbers as programs read them from fields of a fixed width, and as they print them."""

import math
import re
from collections.abc import Iterator

# Fortran leaves out the letter of an exponent with three digits.
_PRINTED = re.compile(
    r"([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:[edq]([+-]?\d+)|(?<![+-])([+-]\d{3,4}))?", re.A | re.I
)


def written(value: float, width: int | None) -> str:
    """The value in full, or in exactly `width` characters with a point and all digits that fit."""
    value = float(value)
    if not math.isfinite(value):
        raise ValueError(f"{value} is not a finite number")
    full = repr(value)
    if width is None:
        return full
    if len(full) <= width and "." in full:
        return full.rjust(width)
    sign = "-" if value < 0 else ""
    room = width - len(sign)
    for rounded in _roundings(abs(value), room - 1):
        for text in _spellings(rounded):
            # Rounding up can pass the largest float.
            if len(text) <= room and math.isfinite(float(text)):
                return (sign + text).rjust(width)
    raise ValueError(f"{full} does not fit in {width} characters; widen the field")


def _roundings(size: float, most_digits: int) -> Iterator[str]:
    # The shortest exact digits come first, so a value that was written once is never changed.
    yield repr(size)
    for digits in range(min(most_digits, 16), 0, -1):
        yield f"{size:.{digits - 1}e}"


def _spellings(number: str) -> Iterator[str]:
    """Ways to write the same digits with a point, the most familiar first."""
    mantissa, _, exponent = number.partition("e")
    whole, _, part = mantissa.partition(".")
    digits = (whole + part).lstrip("0")
    point = len(digits) - len(part) + int(exponent or 0)
    digits = digits.rstrip("0")
    if not digits:
        yield "0."
        return
    if point <= 0:
        yield f"0.{'0' * -point}{digits}"
        yield f".{'0' * -point}{digits}"
    else:
        yield f"{digits[:point].ljust(point, '0')}.{digits[point:]}"
    # Moving the point can save a digit of the exponent.
    for before in (1, 0, len(digits)):
        yield f"{digits[:before]}.{digits[before:]}e{point - before}"


def fortran_number(text: str) -> float:
    """A finite number as Fortran, C or Python prints it, or a ValueError that gives the cause."""
    text = text.strip()
    parts = _PRINTED.fullmatch(text)
    # Without a point, 2020-123 is more likely a date or a range.
    if parts is None or (parts[3] and "." not in parts[1]):
        raise ValueError(_why_no_number(text))
    if not math.isfinite(value := float(f"{parts[1]}e{parts[2] or parts[3] or 0}")):
        raise ValueError(f"'{text[:40]}' is too large for a float; the run may have diverged")
    return value


def _why_no_number(text: str) -> str:
    shown, word = text[:40], text.lower().lstrip("+-")
    if not text:
        return "found a blank, and no number"
    if not text.strip("*"):
        return f"found '{shown}': the number overflowed its field; have the program widen it"
    if word.startswith(("nan", "1.#ind", "1.#qnan")):
        return f"found '{shown}': the value is NaN; the run may have diverged"
    if word in ("inf", "infinity") or word.startswith("1.#inf"):
        return f"found '{shown}': the value is infinite; the run may have diverged"
    return f"'{shown}' is not a number"
