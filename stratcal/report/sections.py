"""Cross-sections through the strata of the model that fits best."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from stratcal.arrays import Floats
from stratcal.report.colours import BASEMENT, INK, MEDIAN, SEA, lithology_colours
from stratcal.report.content import Blocks, Key, Panel, Plate
from stratcal.report.drawing import HALO, LETTER, finish, new_axes
from stratcal.report.maps import cell_km, grid_extent
from stratcal.report.slices import Line, sampled, sea_level_at, section_lines
from stratcal.report.view import Results
from stratcal.report.wording import shortened

WIDTH, HEIGHT = 9.6, 3.2  # inches
COLUMNS, ROWS = 1200, 500  # pixels
FINE_LINES = 24
NAME_ROWS = 3
CLEAR = "#ffffff00"


def cross_sections(results: Results) -> Blocks:
    colours = lithology_colours(results["basin/lithology"])
    yield Plate(
        f"Stratigraphy at {results.ages[-1]:g} Ma in the model that fits best",
        "A layer has the colour of its main lithology, blended where it is mixed, and fine lines "
        "are time lines. This is one of many histories that fit the data; wells within "
        f"{cell_km(results):g} km are projected onto it as room allows, dashed if they "
        "have no data.",
        [_section(results, line, list(colours.values())) for line in section_lines(results)],
        [
            *(Key(name, colour) for name, colour in colours.items()),
            Key("sea", SEA),
            Key("basement", BASEMENT),
            Key("age boundary", INK, "line"),
        ],
    )


def _section(results: Results, line: Line, colours: list[str]) -> Panel:
    extent = grid_extent(results)
    start, end = extent[:2] if line.along == "x" else extent[2:]
    distance = np.linspace(start, end, COLUMNS)
    thickness, surface = (
        sampled(results, name, line, distance) for name in ("thickness", "elevation")
    )
    piled = np.vstack([np.zeros(COLUMNS), thickness.sum(axis=1).cumsum(axis=0)])
    horizons = surface - piled[-1] + piled
    sea = float(sea_level_at(results, results.ages[-1]))
    low, high = horizons.min(), max(surface.max(), sea)
    margin = 0.05 * max(high - low, 1)
    low, high = low - margin, high + margin

    axes = new_axes(WIDTH, HEIGHT, left=0.8, top=0.75)
    axes.fill_between(distance, surface, sea, where=surface < sea, color=SEA, lw=0, zorder=0)
    axes.plot(distance, np.where(surface < sea, sea, np.nan), color=MEDIAN, lw=0.7)
    image = _painted(thickness, horizons, np.linspace(low, high, ROWS), colours)
    frame = start, end, low, high
    axes.imshow(image, extent=frame, origin="lower", aspect="auto", interpolation="none")
    fine = horizons[:: max(1, len(horizons) // FINE_LINES)]
    axes.plot(distance, fine.T, color=INK, lw=0.3, alpha=0.35)
    _mark_ages(axes, results, line, distance, horizons)
    _mark_wells(axes, line, distance, horizons[0])

    ends = ("West", "east") if line.along == "x" else ("South", "north")
    stretch = 1000 * (end - start) / WIDTH / ((high - low) / HEIGHT)
    label = f"distance {ends[1]} (km); vertical exaggeration {stretch:,.0f} times"
    axes.set(xlim=(start, end), ylim=(low, high), xlabel=label, ylabel="elevation (m)")
    title = f"{' to '.join(ends)}, at {line.at:.0f} km {'north' if line.along == 'x' else 'east'}"
    axes.set_title(title, pad=40)
    return finish(axes, title, show_title=False)


def _painted(thickness: Floats, horizons: Floats, levels: Floats, colours: list[str]) -> np.ndarray:
    # Squaring favours the main lithology; a plain mean of colours turns every mix to mud.
    weights = np.moveaxis(thickness, 1, -1) ** 2
    mixed = weights @ to_rgba_array(colours) / np.maximum(weights.sum(-1, keepdims=True), 1e-30)
    below, above = (np.tile(to_rgba_array(one), (1, COLUMNS, 1)) for one in (BASEMENT, CLEAR))
    palette = np.rint(255 * np.concatenate([below, mixed, above])).astype(np.uint8)
    layers = np.transpose([np.searchsorted(column, levels) for column in horizons.T])
    return palette[layers, np.arange(COLUMNS)]


def _mark_ages(
    axes: Axes, results: Results, line: Line, distance: Floats, horizons: Floats
) -> None:
    edges = np.append(results["basin/from"], results.ages[-1])
    boundaries = horizons[np.abs(edges[:, None] - results.ages).argmin(axis=0)]
    axes.plot(distance, boundaries.T, color=INK, lw=0.9)
    gaps = np.pad(np.diff(boundaries, axis=0), ((1, 1), (0, 0)), constant_values=np.inf)
    room = np.minimum(gaps[:-1], gaps[1:])
    to_wells = np.abs(distance[:, None] - line.wells[line.along].to_numpy())
    room[:, (to_wells < 0.03 * np.ptp(distance)).any(axis=1)] = -1
    # Neighbours take different stretches of the line, so that thin units keep their labels apart.
    stretches = np.array_split(np.arange(COLUMNS), 17)[1::2]
    for number, age in enumerate(results.ages):
        allowed = np.concatenate(stretches[number % 4 :: 4])
        column = allowed[room[number, allowed].argmax()]
        at = distance[column], boundaries[number, column]
        axes.text(*at, f"{age:g} Ma", ha="center", va="center", size=7.5, bbox=HALO, zorder=4)


def _mark_wells(axes: Axes, line: Line, distance: Floats, base: Floats) -> None:
    """A well whose name finds no room above the section is left out."""
    filled = np.full(NAME_ROWS, -np.inf)
    for well in line.wells.itertuples():
        name, place = shortened(well.site, 18), getattr(well, line.along)
        half = LETTER * (len(name) + 1) / 2 * np.ptp(distance) / WIDTH
        if not (free := np.flatnonzero(filled < place - half)).size:
            continue
        filled[free[0]] = place + half
        axes.annotate(
            name,
            (place, np.interp(place, distance, base)),
            (place, 1.01 + 0.05 * free[0]),
            textcoords=axes.get_xaxis_transform(),
            ha="center",
            va="bottom",
            size=8,
            arrowprops={"arrowstyle": "-", "ls": "--" if well.blind else "-", "relpos": (0.5, 0)},
        )
