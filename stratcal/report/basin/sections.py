"""Cross-sections through the strata of one member."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from stratcal.arrays import Floats
from stratcal.report.basin.cube import Cube
from stratcal.report.basin.maps import cell_km
from stratcal.report.basin.slices import Line, sea_level_at, section_lines
from stratcal.report.content import Blocks, Key, Panel, Plate
from stratcal.report.drawing.colours import BASEMENT, GREY, INK, MEDIAN, SEA, lithology_colours
from stratcal.report.drawing.images import CLEAR, PIXELS
from stratcal.report.drawing.panels import HALO, LETTER, finish, new_axes
from stratcal.report.view.results import Results
from stratcal.report.wording import shortened

WIDTH, HEIGHT = 9.4, 3.2  # inches
COLUMNS, ROWS = 1200, 500  # pixels
FINE_LINES = 24
NAME_ROWS = 3


def cross_sections(results: Results) -> Blocks:
    colours, cube = lithology_colours(results.lithologies), Cube.of(results)
    yield Plate(
        f"Stratigraphy at {results.ages[-1]:g} Ma in {results.member}",
        "A layer has the colour of its main lithology, blended where it is mixed, and fine lines "
        f"are time lines. Wells within {cell_km(results):g} km are projected onto it as room "
        "allows, dashed if they have no data."
        + " This is one of many histories that fit the data." * results.is_campaign
        + " Layers are as thick as later burial leaves them." * bool(np.nanmax(cube.cover)),
        [_section(results, cube, line, list(colours.values())) for line in section_lines(results)],
        [
            *(Key(name, colour) for name, colour in colours.items()),
            Key("sea", SEA),
            Key("basement", BASEMENT),
            Key("age boundary", INK, "line"),
        ],
    )


def _section(results: Results, cube: Cube, line: Line, colours: list[str]) -> Panel:
    (start, end), distance = line.distances[[0, -1]], line.spaced(COLUMNS)
    places = line.places(distance)
    along = cube.at(results, *places)
    horizons = np.where(results.inside[results.cell_at(*places)], along.surfaces, np.nan)
    surface, sea = horizons[-1], float(sea_level_at(results, results.ages[-1]))
    heights = np.append(horizons[[0, -1]], sea)
    low, high = np.nanmin(heights), np.nanmax(heights)
    margin = 0.05 * max(high - low, 1)
    low, high = low - margin, high + margin

    axes = new_axes(WIDTH, HEIGHT, left=0.8, top=0.75)
    axes.fill_between(distance, surface, sea, where=surface < sea, color=SEA, lw=0, zorder=0)
    axes.plot(distance, np.where(surface < sea, sea, np.nan), color=MEDIAN, lw=0.7)
    image = _painted(np.nan_to_num(along.parts), horizons, np.linspace(low, high, ROWS), colours)
    image[:, np.isnan(surface)] = 0
    frame = start, end, low, high
    axes.imshow(image, extent=frame, **PIXELS)
    fine = horizons[:: max(1, len(horizons) // FINE_LINES)]
    axes.plot(distance, fine.T, color=INK, lw=0.3, alpha=0.35)
    _mark_ages(axes, results, line, distance, horizons)
    mark_bends(axes, line)
    mark_wells(axes, line, np.interp(line.wells.distance, distance, np.fmax(horizons[0], low)))

    stretch = 1000 * (end - start) / WIDTH / ((high - low) / HEIGHT)
    label = f"{line.axis} (km); vertical exaggeration {stretch:,.0f} times"
    axes.set(xlim=(start, end), ylim=(low, high), xlabel=label, ylabel="elevation (m)")
    return finish(axes, line.title, pad=40)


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
    room = np.nan_to_num(np.minimum(gaps[:-1], gaps[1:]), nan=-2)
    to_wells = np.abs(distance[:, None] - line.wells.distance.to_numpy())
    room[:, (to_wells < 0.03 * np.ptp(distance)).any(axis=1)] = -1
    # Neighbours take different stretches of the line, so that thin units keep their labels apart.
    stretches = np.array_split(np.arange(COLUMNS), 17)[1::2]
    for number, age in enumerate(results.ages):
        allowed = np.concatenate(stretches[number % 4 :: 4])
        column = allowed[room[number, allowed].argmax()]
        at = distance[column], boundaries[number, column]
        if np.isfinite(at[1]):
            axes.text(*at, f"{age:g} Ma", ha="center", va="center", size=7.5, bbox=HALO, zorder=4)


def mark_bends(axes: Axes, line: Line) -> None:
    for bend in line.distances[1:-1]:
        axes.axvline(bend, color=GREY, lw=0.6, ls=":")


def mark_wells(axes: Axes, line: Line, bases: Floats) -> None:
    """A well whose name finds no room above the section is left out."""
    taken: list[list[tuple[float, float]]] = [[] for _ in range(NAME_ROWS)]
    for well, base in zip(line.wells.itertuples(), bases, strict=True):
        name, place = shortened(well.site, 18), well.distance
        half = LETTER * (len(name) + 1) / 2 * np.ptp(line.distances) / WIDTH
        is_free = [all(abs(place - at) > half + reach for at, reach in row) for row in taken]
        if not (free := np.flatnonzero(is_free)).size:
            continue
        taken[free[0]].append((place, half))
        axes.annotate(
            name,
            (place, base),
            (place, 1.01 + 0.16 * free[0] * axes.figure.dpi / axes.bbox.height),
            textcoords=axes.get_xaxis_transform(),
            ha="center",
            va="bottom",
            size=8,
            bbox=HALO | {"pad": 0},
            zorder=6 - free[0],  # over the lines to higher rows
            annotation_clip=False,
            arrowprops={"arrowstyle": "-", "ls": "--" if well.blind else "-", "relpos": (0.5, 0)},
        )
