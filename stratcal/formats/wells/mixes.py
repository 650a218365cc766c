"""A file's names or codes for rocks, as mixes of the model's lithologies."""

from collections.abc import Iterable, Mapping, Sequence

from stratcal.formats.header import name_key

Mix = Mapping[str, float]  # fractions that sum to 1; empty for a rock that is left out


def mixes_by_key(lithologies: Sequence[str], mapped: Mapping[str, Mix]) -> dict[str, Mix]:
    """By `name_key`. A rock with the name of one of the model's lithologies needs no entry."""
    own: dict[str, Mix] = {name: {name: 1.0} for name in lithologies}
    return {name_key(name): mix for name, mix in (own | dict(mapped)).items()}


def blend(parts: Iterable[tuple[Mix, float]], lithologies: Iterable[str]) -> dict[str, float]:
    """The fractions of so much of each mix. Rocks that are left out count for nothing."""
    kept = [(mix, amount) for mix, amount in parts if mix]
    if not (total := sum(amount for _, amount in kept)):
        return {}
    return {
        name: float(sum(mix.get(name, 0) * amount for mix, amount in kept) / total)
        for name in lithologies
    }
