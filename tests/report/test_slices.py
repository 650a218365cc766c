import numpy as np
import pytest

from stratcal.report.slices import MOST_WELLS, sampled, section_lines
from stratcal.report.view import Results


def test_a_section_is_as_thick_at_its_well_as_the_best_member(synthetic):
    results = Results(synthetic.results)
    best = results["calibration/outputs"][results["calibration/misfit"].argmin()]
    columns = results.outputs.query("whole and quantity == 'thickness'")
    lines = section_lines(results)
    assert [line.along for line in lines] == ["x", "y"]
    for line in lines:
        well = line.wells[line.wells[line.across] == line.at].iloc[0]
        thickness = sampled(results, "thickness", line, np.array([well[line.along]])).sum()
        assert thickness == pytest.approx(best[columns.index[columns.site == well.site]], rel=1e-4)


def test_a_crowd_of_sites_is_thinned_along_the_whole_section(crowded):
    (line,) = section_lines(Results(crowded.results))
    assert len(line.wells) == MOST_WELLS
    assert np.ptp(line.wells.x) > 40
