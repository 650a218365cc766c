import re
from pathlib import Path

import numpy as np
import psutil
import pytest

from stratcal.backends import gpu
from stratcal.campaign.running.simulation import Simulation
from stratcal.errors import InputError, JobFault

CONFIG = """
[model]
kind = "program"
command = ["./sim.sh"]
templates = { "in.txt" = "in.tpl" }
parameters.k = { uniform = [1, 2] }
outputs.y = { file = "out.csv" }
"""
ECHO = "echo y > out.csv; cat in.txt >> out.csv"


@pytest.fixture
def work(study, tmp_path):
    def work(script, *sets, **files):
        files = {"in_tpl": "{{ k }}\n", "sim_sh": f"#!/bin/sh\n{script}\n"} | files
        loaded = study(CONFIG, sets, **files)
        loaded.problem.model.work_in(tmp_path / "out")
        return Simulation.of(loaded.problem.model, "cpu", loaded.config.failures.time_limit_s)

    return work


def outputs(simulation, *values):
    results, failures = simulation(np.c_[list(values)])
    assert not failures
    return results["outputs"].tolist()


def test_a_value_goes_through_a_template_with_every_bit(work, tmp_path):
    assert outputs(work(ECHO), 4 / 3, 1e-300) == [[4 / 3], [1e-300]]
    assert not [path for path in (tmp_path / "out").rglob("*") if path.is_file()]


def test_a_fortran_exponent_is_read(work):
    assert outputs(work("printf 'y\\n1.0D+03\\n' > out.csv"), 1.5) == [[1000]]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo no licence; exit 3", 'sim.sh exited with status 3 .its log ends "no licence"'),
        (f"{ECHO}; kill -SEGV $$", "sim.sh was killed by SIGSEGV"),
        (f"{ECHO}; sleep 100", "took over failures.time_limit_s = 0.2"),
        ("true", "out.csv.* was not written"),
        (": > out.csv", "out.csv.*empty"),
        ("printf 'y\\n1.23' > out.csv", "out.csv.*open_end"),
        ("printf 'y\\n*****\\n' > out.csv", "out.csv, line 2"),
    ],
)
def test_a_bad_run_names_its_cause_and_its_folder_which_is_kept(work, script, cause):
    results, failures = work(script, "failures.time_limit_s=0.2")(np.array([[1.25]]))
    assert not results["outputs"].size
    assert re.search(cause, failures[0])
    folder = Path(failures[0].split("The run's folder is ")[1])
    assert (folder / "in.txt").read_text() == "1.25\n"
    assert (folder / "run.log").exists()


def test_half_a_series_is_not_taken_for_the_whole(work):
    series = 'model.outputs.y={file="out.csv",axis="t",at=[0.5,2]}'
    whole = "printf 't,y\\n0,0\\n1,10\\n2,40\\n' > out.csv"
    assert outputs(work(whole, series), 1.0) == [[5, 40]]
    _, failures = work(whole.replace("2,40\\n", ""), series)(np.ones((1, 1)))
    assert "stopped early" in failures[0]


def test_a_failure_costs_only_its_member_and_its_retries(work, tmp_path):
    script = f"cat in.txt >> {tmp_path}/tries; grep -q 1.5 in.txt && exit 1; {ECHO}"
    results, failures = work(script, "model.retries=2")(np.c_[[1.25, 1.5, 1.75]])
    assert (results["outputs"].ravel().tolist(), list(failures)) == ([1.25, 1.75], [1])
    assert (tmp_path / "tries").read_text().split() == ["1.25", "1.5", "1.5", "1.5", "1.75"]


def test_an_output_from_an_earlier_run_or_try_is_never_read(work, tmp_path):
    (tmp_path / "inputs").mkdir()
    (tmp_path / "inputs/out.csv").write_text("y\n7\n")
    first_try_alone = f"mkdir {tmp_path}/once || exit 0; {ECHO}; exit 1"
    for script in ("true", first_try_alone):
        _, failures = work(script, 'model.files=["inputs"]')(np.ones((1, 1)))
        assert "was not written" in failures[0]


def test_a_narrow_field_rounds_the_member_itself(work):
    simulation = work(ECHO, in_tpl="ptf ~\r\n~ K  ~\r\n")
    values = simulation.model.parameters.values(np.array([[-1 / 3], [0.123456789]]))
    assert values.tolist() == [[1.3333], [1.5617]] == outputs(simulation, *values[:, 0])
    with pytest.raises(InputError, match="too narrow"):
        work(ECHO, in_tpl="ptf ~\n~k~\n")


def test_pest_files_and_weights_make_a_problem(study):
    problem = study(
        CONFIG + '[observations.all]\nfile = "obs.txt"',
        ['model.outputs.y={file="run.log",instructions="out.ins"}'],
        in_tpl="ptf #\r\n#k         #\r\n",
        out_ins="pif @\r\n@heads@\r\nl1 !H1! !H2!\r\n",
        sim_sh="#!/bin/sh\necho heads; echo 2.5D0 $(cat in.txt)\n",
        obs_txt="OBSNME OBSVAL WEIGHT\nh1 2.4 0\nh2 1.4 4\n",
    ).problem
    data = problem.observations.likelihood
    assert [one.name for one in problem.outputs] == ["H1", "H2"]
    assert (data.output.tolist(), data.observed.tolist(), data.errors.tolist()) == (
        [1],
        [1.4],
        [0.25],
    )


def test_arguments_reach_the_program_as_they_are(work, tmp_path):
    command = 'model.command=["./sim.sh", "$HOME; a b *", "--k={{k}}", 3]'
    script = f"printf '%s\\n' \"$@\" > {tmp_path}/words; echo y; cat"
    sets = command, "model.stdin=in.txt", "model.outputs.y.file=run.log"
    assert outputs(work(script, *sets), 1.5) == [[1.5]]
    assert (tmp_path / "words").read_text().splitlines() == ["$HOME; a b *", "--k=1.5", "3"]


def test_a_program_sees_its_ranks_card_and_no_launcher(work, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6")
    monkeypatch.setenv("PMI_RANK", "3")
    monkeypatch.setattr(gpu, "turn", 3)
    assert outputs(work('printf "y\\n$CUDA_VISIBLE_DEVICES$PMI_RANK\\n" > out.csv'), 1) == [[6]]


def test_what_a_run_leaves_running_is_ended(work, tmp_path):
    outputs(work(f"setsid sleep 100 & echo $! > {tmp_path}/pid; {ECHO}"), 1.0)
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_any_edit_of_the_model_sets_its_runs_aside(work, tmp_path):
    base = 'model.files=["mesh.dat"]'
    names = [
        work(ECHO, base, mesh_dat="1").fingerprint,
        work(ECHO, base, mesh_dat="2").fingerprint,
        work(f"{ECHO};", base).fingerprint,
        work(ECHO, base, in_tpl="{{ k }} \n").fingerprint,
        work(ECHO, base, "model.environment.A=b").fingerprint,
        work(ECHO, base, "model.version=2").fingerprint,
    ]
    assert len(set(names)) == len(names)
    same = base, "model.parameters.k={uniform=[0,5]}", "model.outputs.y.unit=m", "model.retries=3"
    assert work(ECHO, *same).fingerprint == names[1]


def test_an_edit_during_the_job_stops_it(work, tmp_path):
    simulation = work(ECHO, 'model.files=["mesh.dat"]', mesh_dat="1")
    (tmp_path / "mesh.dat").write_text("22")
    with pytest.raises(JobFault, match=r"mesh\.dat changed while the job ran"):
        simulation(np.ones((1, 1)))


@pytest.mark.parametrize(
    ("setting", "remedy"),
    [
        ("model.command='sim.sh in.txt'", "write it as a list"),
        ('model.command=["./sim.sh", ">", "out.csv"]', "no shell reads '>'"),
        ('model.command=["no-such-program"]', "found no program"),
        ('model.command=["in.tpl"]', "not executable"),
        ("model.parameters.other={uniform=[0,1]}", "no template or argument has a field"),
        ("model.outputs.y.file=../out.csv", "not inside a run's own folder"),
        ("model.outputs.y.file=in.txt", "also an output"),
        ('model.files=["."]', "among the model's inputs"),
    ],
)
def test_a_bad_config_is_refused_before_any_run(work, setting, remedy):
    with pytest.raises(InputError, match=remedy):
        work(ECHO, setting)


def test_a_file_that_one_command_leaves_for_the_next_is_never_copied_in(work, tmp_path):
    commands = 'model.command=[["./sim.sh"], ["cp", "raw.txt", "out.csv"]]'
    script, old = "echo y > raw.txt; cat in.txt >> raw.txt", {"raw_txt": "y\n7\n"}
    with pytest.raises(InputError, match="remove it if an earlier run wrote it"):
        work(script, commands, **old)
    with pytest.raises(JobFault, match="seems left from an earlier run"):
        work(script, commands, 'model.files=["raw.txt"]')(np.ones((1, 1)) / 3)


def test_a_whole_number_has_a_point_only_in_a_field(work):
    sets = "model.parameters.count=8", "model.parameters.rate=800"
    script = "grep -q '^8 *800\\.' in.txt && printf 'y\\n1\\n' > out.csv"
    assert outputs(work(script, *sets, in_tpl="{{ count }} {{ rate:8 }} {{ k }}\n"), 1.0) == [[1]]
