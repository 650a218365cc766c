import pickle
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from stratcal.campaign.running.devices import choose_device
from stratcal.campaign.running.simulation import Simulation
from stratcal.errors import InputError, JobFault

CONFIG = """
[model]
kind = "function"
function = "line.py:line"
parameters = { slope = { uniform = [0, 4] }, offset = 10 }
outputs.y = { axis = "t", at = { start = 0, stop = 0.3, step = 0.1 } }
"""
MEMBER = "def line(slope, offset, t):\n    return offset + slope * t\n"
BATCH = MEMBER.replace("slope * t", "slope[:, None] * t")
SLOPES = np.c_[[1.0, 2.0, 3.0]]


def work(study, source, *sets, device="cpu"):
    return Simulation.of(study(CONFIG, sets, line_py=source).problem.model, device)


@pytest.mark.parametrize(("source", "batch"), [(MEMBER, "false"), (BATCH, "true")])
def test_members_and_batches_give_the_same_outputs_on_any_rank(study, source, batch):
    sent = pickle.loads(pickle.dumps(work(study, source, f"model.batch={batch}")))
    assert (sent(SLOPES).results["outputs"] == 10 + SLOPES * [0, 0.1, 0.2, 0.3]).all()


@pytest.mark.parametrize(("source", "batch"), [(MEMBER, "false"), (BATCH, "true")])
def test_an_exception_fails_its_member_and_names_the_line(study, source, batch):
    source = "import numpy\n" + source.replace(
        ":\n", ":\n    assert numpy.all(slope != 2), 'two'\n"
    )
    results, failures = work(study, source, f"model.batch={batch}")(SLOPES)
    assert failures == {1: "AssertionError: two (line.py, line 3)"}
    assert results["outputs"][:, 1].tolist() == [10.1, 10.3]


@pytest.mark.parametrize(
    ("returned", "reason"),
    [
        ("t[:2]", "in shape (2,); return (4,), for t"),
        ("None", "returned nothing for 'y'"),
        ("t + 1j", "return real numbers"),
        ("t * float('nan')", "NaN or infinity"),
        ("__import__('numpy').ma.masked_greater(t, 0.1)", "NaN or infinity"),
    ],
)
def test_a_wrong_result_says_what_is_wanted(study, returned, reason):
    source = MEMBER.replace("offset + slope * t", returned)
    assert reason in work(study, source)(SLOPES).failures[0]


def test_a_transposed_batch_is_never_taken_for_the_right_one(study):
    source = MEMBER.replace("slope * t", "slope * t[:, None]")
    failures = work(study, source, "model.batch=true")(np.c_[[1.0, 2.0, 3.0, 4.0]]).failures
    assert len(failures) == 4
    assert "for members by t" in failures[0]


def test_a_misspelt_argument_is_refused_before_any_run(study):
    with pytest.raises(InputError, match="no argument 'slope'; did you mean 'slop'"):
        work(study, MEMBER.replace("slope", "slop"))


def test_an_edit_sets_runs_aside_and_stops_a_job_that_is_running(study):
    first = work(study, MEMBER + "UNUSED = 1\n")
    assert work(study, MEMBER.replace("+", "-")).fingerprint != first.fingerprint
    with pytest.raises(JobFault, match="changed while the job ran"):
        pickle.loads(pickle.dumps(first))(SLOPES)


class OnCard(np.ndarray):
    __cuda_array_interface__ = None


def test_a_batch_can_lie_on_the_gpu(study, monkeypatch):
    cupy = SimpleNamespace(
        asarray=lambda values, order: np.array(values, order=order).view(OnCard), asnumpy=np.array
    )
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setattr("stratcal.backends.gpu.multiprocessors", lambda: 4)
    source = BATCH.replace(
        ":\n", ":\n    slope.__cuda_array_interface__, t.__cuda_array_interface__\n"
    )
    simulation = work(study, source, "model.batch=true", "model.arrays=cupy", device="cuda")
    assert simulation(SLOPES).results["outputs"][:, 1].tolist() == [10.1, 10.2, 10.3]
    assert choose_device(simulation.model, "auto", has_gpu=True) == "cuda"
    with pytest.raises(InputError, match="needs CuPy and a GPU"):
        choose_device(simulation.model, "auto", has_gpu=False)


@pytest.mark.parametrize(
    "returned",
    [
        "pd.DataFrame({'W10': 2 * t, 'W2': t}, t)[::-1]",
        "pd.DataFrame([2 * t, 0 * t, t], ['w10', 'other', 'w2'], t)",
        "xr.DataArray([2 * t, t], {'well': ['W10', 'W2'], 't': t}).T",
    ],
)
def test_labels_are_heeded(study, returned):
    source = "import pandas as pd, xarray as xr\n" + MEMBER.replace("offset + slope * t", returned)
    sets = 'model.outputs.y.sites=["W2","W10"]', "model.outputs.y.at=[1,5]"
    assert work(study, source, *sets)(SLOPES[:1]).results["outputs"].tolist() == [[1, 5, 2, 10]]


def test_a_file_with_a_computed_name_must_be_listed(study, tmp_path):
    (tmp_path / "10.txt").write_text("3")
    source = MEMBER.replace("offset +", "float(open(f'{__file__[:-7]}{offset}.txt').read()) +")
    with pytest.raises(JobFault, match=r"reads .*10\.txt.*model\.depends_on"):
        work(study, source)(SLOPES)
    assert work(study, source, 'model.depends_on=["10.txt"]')(SLOPES).results["outputs"][0, 0] == 3
