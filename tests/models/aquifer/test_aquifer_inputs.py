import numpy as np
import pytest
from pydantic import ValidationError

from stratcal.errors import InputError

EXPANSION = {"variance": 4, "length_km": (0.2, 0.2)}
CORNERS = [(x, y) for x in (0.25, 0.75) for y in (0.25, 0.75)]


def expansion(**keys):
    return {"expansion": EXPANSION | keys}


def curves(**keys):
    return {"tracer": {"kind": "fractional_flow", "error": 0.03} | keys}


def heads(**keys):
    return {"levels": {"kind": "heads", "error": 0.01} | keys}


def test_a_share_of_the_variance_takes_the_fewest_terms_that_hold_it(pose):
    assert pose(field=expansion(share=0.97)).model.parameters.names[-1] == "theta20"


def test_every_member_honours_exact_measurements(pose, write):
    rows = [(0.1, 0.2, 1.5), (0.7, 0.9, -3)]
    keys = {"covariance": "matern", "smoothness": 1.5, "terms": 9}
    field = expansion(**keys, measurements={"file": write("x_km,y_km,ln_k", rows)}) | {"mean": -1}
    model = pose(field=field, grid={"nx": 48, "ny": 32}).model
    fields = model.field(np.random.default_rng(0).standard_normal((5, 9)))
    np.testing.assert_allclose(fields[:, [6, 28], [4, 33]], [[1.5, -3]] * 5, atol=1e-3)
    assert fields[:, 0, -1].std() > 0.5


def test_without_a_mean_the_field_lies_about_its_measurements(pose, write):
    file = write("x_km,y_km,ln_k", [(0.1, 0.1, -10.5), (0.3, 0.1, -11.5)])
    mean = pose(field=expansion(terms=9, measurements={"file": file})).model.field.mean
    assert mean[-1, -1] == pytest.approx(-11, abs=0.01)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(0.1, 0.1, -27), (0.3, 0.1, -26)], "in the same unit"),
        ([(0.5, 0.5, 1), (0.501, 0.5, -2)], "raise their error"),
        ([(0.5, 0.5, 1), (0.51, 0.5, -1), (0.52, 0.5, 0.5)], "raise their error"),
    ],
)
def test_measurements_that_the_prior_cannot_explain_are_refused(pose, write, rows, message):
    measurements = {"file": write("x_km,y_km,ln_k", rows)}
    with pytest.raises(InputError, match=message):
        pose(field=expansion(terms=9, measurements=measurements) | {"mean": 0})


def test_a_well_without_data_is_named(pose, write):
    problem = pose(curves(file=write("pore_volumes,centre,corner", [(0, 0, 0), (1, 0.5, "")])))
    assert problem.observations.likelihood.observed.tolist() == [0.5]
    assert problem.remarks == ["Wells with no tracer data: corner."]


def test_blanks_are_skipped_and_data_between_the_steps_get_outputs(pose, write):
    flows = write("pore_volumes,Centre,corner", [(0.5, 0.1, ""), (2.345, 0.8, 0.9)])
    levels = write("name,x_km,y_km,head", [("p", 0.5, 0.5, 0.4), ("q", 0.1, 0.1, "")])
    problem = pose(curves(file=flows) | heads(file=levels))
    data = problem.observations.likelihood
    found = dict(zip((problem.outputs[i].name for i in data.output), data.observed, strict=True))
    assert found == {"corner_2.345": 0.9, "centre_0.50": 0.1, "centre_2.345": 0.8, "p_head": 0.4}
    assert data.errors.tolist() == [0.03] * 3 + [0.01]
    assert len(problem.tabled) == 101


def test_synthetic_data_wait_for_the_truth(pose):
    data = pose(curves(wells=["centre"]) | heads(at={"p": (0.5, 0.5)})).observations
    assert data.dataset == ["tracer"] * 50 + ["levels"]
    assert np.isnan(data.likelihood.observed).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"grid": {"nx": 2000, "ny": 2000}}, "model.grid: .* limit"),
        ({"coarse": {"nx": 200, "ny": 32}}, "model.coarse"),
        ({"coarse": {"nx": 32, "ny": 2}}, "model.coarse"),
        ({"spill": {"west": (0.5, 1.5)}}, "model.spill.west: .* between 0 and 1"),
        ({"spill": {"east": (0.4, 0.5)}}, "overlaps"),
        ({"spill": {"west": (0, 0.1), "east": (0.7, 0.8)}}, "model.spill.west: .* together"),
        ({"spill": {}}, "give a stretch"),
        ({"wells": {"spill": {"east": (0, 1)}}}, "names the inlet"),
        ({"times": {"step": 1e-5}}, "model.times.step"),
        ({"times": {"forecast": 0.5}}, "rise in that order"),
        ({"field": expansion()}, "either a number of terms or the share"),
        ({"field": expansion(terms=5, covariance="matern")}, "give a smoothness"),
        ({"field": expansion(terms=900)}, r"expansion.terms: .* allow \d+ terms"),
        ({"data": curves(wells=["center"])}, "tracer.wells: .* did you mean 'centre'"),
        ({"data": heads(at={"p": (0.5, 1.5)})}, "levels.at.p: .* outside the aquifer"),
    ],
)
def test_bad_settings_are_refused(pose, changes, message):
    with pytest.raises((InputError, ValidationError), match=message):
        pose(**changes)


@pytest.mark.parametrize(
    ("kind", "header", "rows", "message"),
    [
        (curves, "pore_volumes,center", [(1, 0.5)], "did you mean 'centre'"),
        (curves, "pore_volumes,centre", [(365, 0.5)], "from 0 to 100"),
        (curves, "pore_volumes,centre", [(1, 50)], "as a share"),
        (curves, "pore_volumes,centre", [(1, "NA")], "holds no values"),
        (heads, "name,x_km,y_km,head", [("p", 0, 0, 0.5), ("p", 1, 1, 0.5)], "somewhere else"),
    ],
)
def test_bad_data_are_refused(pose, write, kind, header, rows, message):
    with pytest.raises(InputError, match=message):
        pose(kind(file=write(header, rows)))


@pytest.mark.parametrize(
    ("holds", "values", "message"),
    [
        ("k", [1, 2, 0, 4], "make every permeability positive"),
        ("k", [1, 2, "", 4], "has no value at"),
        ("ln_k", [1, 2, 300, 4], 'say holds = "k"'),
    ],
)
def test_bad_maps_are_refused(pose, write, holds, values, message):
    file = write("x_km,y_km,value", [(*at, v) for at, v in zip(CORNERS, values, strict=True)])
    with pytest.raises(InputError, match=f"model.field.map: .*{message}"):
        pose(field={"map": {"file": file, "holds": holds}})


def test_a_grid_that_states_no_unit_needs_one(pose, tmp_path):
    """Taken as km, this one's south-west cell would cover the whole aquifer."""
    file = tmp_path / "k.asc"
    file.write_text("ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 500\n1 2\n3 4\n")
    given = {"file": file, "holds": "ln_k"}
    with pytest.raises(InputError, match='no stated unit; add coordinates = "m"'):
        pose(field={"map": given})
    mean = pose(field={"map": given | {"coordinates": "m"}}).model.field.mean
    np.testing.assert_allclose(mean[[-1, -1, 0, 0], [0, -1, 0, -1]], [1, 2, 3, 4])
