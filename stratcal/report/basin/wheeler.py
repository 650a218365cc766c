"""Wheeler diagrams: the sections again, with age in place of depth."""

import numpy as np
from matplotlib.axes import Axes

from stratcal.arrays import Ints
from stratcal.report.basin.cube import HIATUS_RATE, Cube
from stratcal.report.basin.facies import HIATUS, Facies
from stratcal.report.basin.sections import COLUMNS, WIDTH, mark_bends, mark_wells
from stratcal.report.basin.slices import Line, holding, sea_level_at, section_lines
from stratcal.report.content import Blocks, Key, Panel, Plate
from stratcal.report.drawing.axes import RuledAxes
from stratcal.report.drawing.colours import MEDIAN
from stratcal.report.drawing.images import draw_classes
from stratcal.report.drawing.panels import finish, new_axes
from stratcal.report.view.results import Results

HEIGHT, TRACK = 2.6, 0.7  # inches
ROWS = 500  # pixels
ON_LAND = Key("hiatus on land", "#f6e3d3")


def wheeler_diagrams(results: Results) -> Blocks:
    cube, facies = Cube.of(results), Facies(results)
    codes, lines = facies.codes(cube), section_lines(results)
    facies.names[HIATUS] = "hiatus under water"
    codes[(codes == HIATUS) & (cube.water_depth <= 0)] = len(facies.names)
    facies.names.append(ON_LAND.label)
    facies.colours.append(ON_LAND.colour)
    # The nearest cell, since a blend of two would fill a hiatus that only one has.
    layers = holding(cube.edges, np.interp(np.arange(0.5, ROWS), [0, ROWS], cube.edges[[0, -1]]))
    images = [
        codes[:, *results.cell_at(*line.places(line.spaced(COLUMNS)))][layers] for line in lines
    ]
    yield Plate(
        f"Wheeler diagrams of {results.member}",
        "The facies preserved from each age, along the same lines. A hiatus is time that "
        f"left less than {HIATUS_RATE:g} m/My, whether nothing was laid down or it was eroded "
        "later.",
        [
            _diagram(results, line, image, facies.colours)
            for line, image in zip(lines, images, strict=True)
        ],
        facies.keys(np.array(images)),
    )


def _diagram(results: Results, line: Line, codes: Ints, colours: list[str]) -> Panel:
    (start, end), oldest, youngest = line.distances[[0, -1]], results.ages[0], results.ages[-1]
    axes = new_axes(WIDTH, HEIGHT, left=0.8, right=TRACK + 0.42, top=0.75)
    frame = start, end, oldest, youngest
    draw_classes(axes, codes, colours, frame)
    mark_bends(axes, line)
    mark_wells(axes, line, np.full(len(line.wells), oldest))
    axes.set(xlim=(start, end), ylim=frame[2:], xlabel=f"{line.axis} (km)", ylabel="age (Ma)")

    _add_sea_level(axes, results)
    return finish(axes, f"Wheeler diagram: {line.title}", pad=40)


def _add_sea_level(axes: Axes, results: Results) -> None:
    ages = np.linspace(*axes.get_ylim(), ROWS)
    if np.ptp(levels := sea_level_at(results, ages)):
        main = axes.get_position()
        inch = main.width / WIDTH
        track = RuledAxes(axes.figure, (main.x1 + 0.25 * inch, main.y0, TRACK * inch, main.height))
        axes.figure.add_axes(track)
        track.plot(levels, ages, color=MEDIAN, lw=0.8)
        track.set(ylim=axes.get_ylim(), yticks=[], xlabel="sea level (m)")
        track.locator_params("x", nbins=2)
