"""The page's colours, which differ in lightness too, so that the colour-blind can read them."""

from collections.abc import Iterable
from itertools import cycle

from stratcal.report.content import Key

INK = "#1d2733"
GREY = "#6b7683"
PRIOR = "#dfe3e8"
BAND = "#8fc1e3"
MEDIAN = "#0b4f86"
TRUTH = "#d55e00"
SEA = "#dff1fa"
BASEMENT = "#e6dfdc"

# After Okabe and Ito.
DISTINCT = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000")
SAMPLERS = tuple(colour for colour in DISTINCT if colour != TRUTH)
PROCESSES = {
    "supply": "#0072b2",
    "production": "#009e73",
    "transport": "#e69f00",
    "accommodation": "#b65aa6",
}
# Parts of names, and the shades that the lithologies so named take in turn.
ROCKS = {
    ("sand", "gravel", "conglomerate"): ("#f7d44a", "#e39a2d", "#fbeea6"),
    ("carbonate", "lime", "chalk", "reef", "dolo"): ("#3379c9", "#74d0ee", "#5e4fa2"),
    ("shale", "mud", "clay", "silt", "marl"): ("#8a8472", "#b3a98a", "#464438"),
    ("evaporite", "salt", "halite", "anhydrite", "gypsum"): ("#e58fc0", "#a64d8e"),
    ("coal", "peat"): ("#1a1a1a",),
}
OTHER_ROCKS = ("#d55e00", "#009e73", "#882255", "#bbbbbb", "#332288", "#99ddaa")


def lithology_colours(names: Iterable[str]) -> dict[str, str]:
    shades = {parts: cycle(colours) for parts, colours in ROCKS.items()}
    others = cycle(OTHER_ROCKS)

    def family(name: str) -> "cycle[str]":
        # The rock is named last: a sandy limestone is a limestone.
        place, parts = max((name.lower().rfind(part), parts) for parts in ROCKS for part in parts)
        return shades[parts] if place >= 0 else others

    return {name: next(family(name)) for name in names}


def process_colours(processes: Iterable[str]) -> list[str]:
    """Groups that a user named take the spare colours in turn, and then grey."""
    names = list(processes)
    colours = {name: PROCESSES[name] for name in names if name in PROCESSES}
    spare = [colour for colour in PROCESSES.values() if colour not in colours.values()]
    others = (name for name in dict.fromkeys(names) if name not in PROCESSES)
    colours |= dict(zip(others, spare, strict=False))
    return [colours.get(name, GREY) for name in names]


def process_keys(processes: Iterable[str]) -> list[Key]:
    present = list(dict.fromkeys(processes))
    named = dict(zip(process_colours(present), present, strict=True))
    return [Key("other groups" if shade == GREY else name, shade) for shade, name in named.items()]


def truth_keys(has_truth: bool) -> list[Key]:
    return [Key("truth", TRUTH, "diamond")] if has_truth else []
