import numpy as np
import pytest

from stratcal.report.basin.cube import Cube
from stratcal.report.basin.slices import MOST_WELLS, section_lines
from stratcal.report.view.results import Results


def test_a_section_is_as_thick_at_its_well_as_the_best_member(synthetic):
    results = Results(synthetic.results)
    best = results["calibration/outputs"][results["calibration/misfit"].argmin()]
    columns = results.outputs.query("whole and quantity == 'thickness'")
    lines = section_lines(results)
    assert [line.axis for line in lines] == ["distance east", "distance north"]
    for line in lines:
        x, y = line.places(line.wells.distance.to_numpy())
        (on_it,) = np.flatnonzero(np.isclose(x, line.wells.x) & np.isclose(y, line.wells.y))
        thickness = Cube.of(results).at(results, x, y).below_top[0, on_it]
        (output,) = columns.index[columns.site == line.wells.site.iloc[on_it]]
        assert thickness == pytest.approx(best[output], rel=1e-4)


def test_a_crowd_of_sites_is_thinned_along_the_whole_section(crowded):
    (line,) = section_lines(Results(crowded.results))
    assert len(line.wells) == MOST_WELLS
    assert np.ptp(line.wells.x) > 40
