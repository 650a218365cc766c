"""Facies, by rules on a layer's fractions and water depth. The first rule that fits wins."""

from dataclasses import dataclass, field
from itertools import cycle

import numpy as np

from stratcal.arrays import Floats, Ints, Mask
from stratcal.report.basin.cube import Cube
from stratcal.report.content import Key
from stratcal.report.drawing.colours import OTHER_ROCKS, lithology_colours
from stratcal.report.view.results import Results

OUTSIDE, HIATUS = -1, 0  # codes; the rules count from 1
SHELF_EDGE = 200.0  # m
PALETTE = ("#7fb069", "#f7d44a", "#9ecae1", "#2b5d8a", "#e58fc0", "#8a8472", *OTHER_ROCKS)
Limits = dict[str, float]  # min, max or both


@dataclass(frozen=True)
class Rule:
    name: str
    colour: str
    water_depth: Limits = field(default_factory=dict)
    shares: list[tuple[list[str], Limits]] = field(default_factory=list)  # of summed lithologies


class Facies:
    def __init__(self, results: Results) -> None:
        self.lithologies = results.lithologies
        self.rules = _given_rules(results) or _usual_rules(results)
        if self.rules[-1].water_depth or self.rules[-1].shares:
            self.rules.append(Rule("unclassified", "#55606c"))
        self.names = ["hiatus", *(rule.name for rule in self.rules)]  # by code
        self.colours = ["#e4e4e4", *(rule.colour for rule in self.rules)]

    def codes(self, cube: Cube) -> Ints:
        """By layer and place."""
        codes = np.zeros(cube.thickness.shape, np.int8)
        for code, rule in reversed(list(enumerate(self.rules, 1))):
            fits = _within(cube.water_depth, rule.water_depth)
            for names, limits in rule.shares:
                summed = [self.lithologies.index(name) for name in names]
                fits &= _within(cube.fractions[:, summed].sum(axis=1), limits)
            codes[fits] = code
        codes[cube.is_hiatus] = HIATUS
        codes[np.isnan(cube.thickness)] = OUTSIDE
        return codes

    def thickest(self, codes: Ints, thickness: Floats) -> Ints:
        """The facies that makes up most of these layers."""
        held = [np.sum(thickness, 0, where=codes == code) for code in range(1, len(self.names))]
        return np.where(codes.max(axis=0) > HIATUS, np.argmax(held, axis=0) + 1, codes[0])

    def keys(self, codes: Ints, with_rules: bool = False) -> list[Key]:
        labels = self.names[:1] + self._stated() if with_rules else self.names
        return [Key(labels[code], self.colours[code]) for code in np.unique(codes[codes >= 0])]

    def describe(self) -> str:
        return "; ".join(self._stated())

    def _stated(self) -> list[str]:
        return [f"{rule.name} ({_conditions(rule)})" for rule in self.rules]


def _within(values: Floats, limits: Limits) -> Mask:
    return (values >= limits.get("min", -np.inf)) & (values <= limits.get("max", np.inf))


def _conditions(rule: Rule) -> str:
    ranges = [(" + ".join(names), limits, "") for names, limits in rule.shares]
    ranges.append(("water depth", rule.water_depth, " m"))
    said = [
        f"{what} {sign} {limits[end]:g}{unit}"
        for what, limits, unit in ranges
        for end, sign in (("min", "≥"), ("max", "≤"))
        if end in limits
    ]
    return ", ".join(said) or "the rest"


def _given_rules(results: Results) -> list[Rule]:
    return [
        Rule(
            name,
            given.get("colour", colour),
            given.get("water_depth_m", {}),
            [([rock], limits) for rock, limits in given["fractions"].items()],
        )
        for (name, given), colour in zip(results.config.get("facies", {}).items(), cycle(PALETTE))
    ]


def _usual_rules(results: Results) -> list[Rule]:
    colours, half, shelf = lithology_colours(results.lithologies), {"min": 0.5}, {"max": SHELF_EDGE}
    rules = [
        Rule(f"mainly {name}", colours[name], {}, [([name], half)]) for name in results.produced
    ]
    rules.append(Rule("continental", "#7fb069", {"max": 0}))
    if results.sands:
        rules.append(Rule("shelf sand", "#f7d44a", shelf, [(results.sands, half)]))
        rules.append(Rule("deep-water sand", "#e39a2d", {}, [(results.sands, half)]))
    return [*rules, Rule("shelf", "#b3a98a", shelf), Rule("deep water", "#5c5a4e")]
