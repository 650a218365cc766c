import _thread
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from threadpoolctl import threadpool_info

import stratcal as sc
from stratcal.store.progress import read_progress


def process_state():
    return (
        [signal.getsignal(number) for number in signal.valid_signals()],
        threading.enumerate(),
        [pool["num_threads"] for pool in threadpool_info()][:1],
        psutil.Process().open_files(),
        psutil.Process().children(),
        sys.stdout,
    )


def test_a_quiet_call_prints_nothing_and_leaves_nothing(defined, tmp_path, capfd):
    campaign = defined(lambda slope, offset, x: print("running") or slope * x)
    before = process_state()
    campaign.run(tmp_path, report=False, quiet=True)
    after = process_state()
    assert capfd.readouterr() == ("", "")
    # Those of earlier tests may have ended.
    assert all(set(map(str, after[n])) <= set(map(str, before[n])) for n in (1, 3, 4))
    assert [after[n] for n in (0, 2, 5)] == [before[n] for n in (0, 2, 5)]


def test_calls_work_from_other_threads_with_a_time_limit(defined, tmp_path):
    endless = defined(lambda slope, offset, x: [time.sleep(0.01) for _ in range(60_000)])
    with ThreadPoolExecutor(2) as pool:
        stopped = pool.submit(endless.screen, tmp_path / "a", time_limit=0.01)
        finished = pool.submit(defined().screen, tmp_path / "b")
    assert isinstance(stopped.exception(), sc.Stopped)
    assert finished.result()["rank"].values.tolist() == [1, 2]


def test_ctrl_c_ends_the_run_in_hand_and_the_call_resumes(defined, tmp_path):
    calls = []

    def model(slope, offset, x):
        calls.append(threading.current_thread())
        if len(calls) == 20:
            _thread.interrupt_main()
            while True:
                time.sleep(0.01)
        return slope * x

    # Through a library's object, so that counting the calls is no edit of the function.
    sys.modules["json"].model = model
    try:
        campaign = defined(lambda slope, offset, x: sys.modules["json"].model(slope, offset, x))
        with pytest.raises(KeyboardInterrupt):
            campaign.fit_surrogate(tmp_path)
        assert read_progress(tmp_path).state == "stopped"
        assert not calls[-1].is_alive()
        campaign.fit_surrogate(tmp_path)
    finally:
        del sys.modules["json"].model
    assert read_progress(tmp_path).stages[0].reused == 6
    assert not (tmp_path / "failures.csv").exists()


def test_a_stop_ends_a_program_and_stores_no_failure(tmp_path):
    flag = tmp_path / "go"
    (tmp_path / "in.tpl").write_text("ptf ~\nh\n~k                 ~\n")
    model = {
        "kind": "program",
        "command": ["sh", "-c", 'test -e "$FLAG" || sleep 600; cp in.csv out.csv'],
        "environment": {"FLAG": flag},
        "templates": {"in.csv": tmp_path / "in.tpl"},
        "parameters": {"k": sc.uniform(1, 2)},
        "outputs": {"h": {"file": "out.csv"}},
    }
    campaign = sc.from_dict({"model": model, "screening": {"trajectories": 2}})
    before = set(psutil.Process().children(recursive=True))
    with pytest.raises(sc.Stopped):
        campaign.screen(tmp_path / "out", time_limit=0.5)
    assert set(psutil.Process().children(recursive=True)) <= before
    flag.touch()
    assert campaign.screen(tmp_path / "out")["mu"].item() == pytest.approx(1)
    assert not (tmp_path / "out/failures.csv").exists()


@pytest.mark.slow
def test_the_process_that_keeps_a_time_limit_ends_with_the_call(defined):
    before = set(psutil.Process().children())
    campaign = defined(lambda slope, offset, x: slope * x, failures={"time_limit_s": 60})
    assert campaign.simulate()["y"].sel(x=3) == 3
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ("call", "no value for k"),
        pytest.param("script", "division by zero", marks=pytest.mark.slow),
        pytest.param("worker", "division by zero", marks=pytest.mark.slow),
        pytest.param("busy", "the time limit was reached", marks=pytest.mark.slow),
    ],
)
def test_every_rank_gets_each_result_and_an_error_is_told_once(launcher, tmp_path, ending, words):
    line = [*launcher(2), sys.executable, Path(__file__).with_name("rank_script.py"), ending]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.stdout.count("all is well") == 2, done.stdout + done.stderr
    assert done.returncode
    assert done.stderr.count(words) == 1, done.stderr
