import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from stratcal.models.own.processes import run

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs a subreaper or /proc")
ESCAPE = "(setsid sh -c 'sleep 60 & echo $! > pid; wait' &); until [ -s pid ]; do sleep 0.01; done"


@pytest.fixture
def shell(tmp_path):
    return lambda line, seconds=30: run(
        ["sh", "-c", line], tmp_path, tmp_path / "log", os.environ, seconds
    )


def eventually(condition):
    end = time.monotonic() + 30
    while not condition() and time.monotonic() < end:
        time.sleep(0.01)
    return condition()


def is_gone(file):
    try:
        return psutil.Process(int(file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_arguments_stay_text_and_output_is_appended(tmp_path, shell):
    log = tmp_path / "log"
    assert run(["echo", "$HOME; *"], tmp_path, log, os.environ, float("inf")).fault is None
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(shell, "cat; pwd -P >&2").result().fault is None
    assert log.read_text() == f"$HOME; *\n{tmp_path.resolve()}\n"


@pytest.mark.parametrize(
    ("line", "words", "from_outside"),
    [
        ("exit 3", "exited with status 3", False),
        ("ulimit -c 0; kill -SEGV $$", "was killed by SIGSEGV (Segmentation fault", False),
        ("kill -TERM $$", "was killed by SIGTERM", True),
        ("kill -USR1 $PPID; exit 1", "exited with status 1", True),
        ("kill -KILL $PPID; sleep 60", "was killed by SIGKILL", True),
    ],
)
def test_an_ending_is_told_in_words_and_the_next_run_is_unaffected(
    shell, line, words, from_outside
):
    ending = shell(f"sleep 0.05; {line}")
    assert ending.fault.startswith(words)
    assert ending[1:3] == (False, from_outside)
    assert shell("exit 1")[:3] == ("exited with status 1", False, False)


@pytest.mark.parametrize(
    ("text", "mode", "cause"),
    [
        (b"#!/bin/sh\r\n", 0o755, "CRLF"),
        (b"echo\n", 0o755, "no #! line"),
        (b"#!/no/python\n", 0o755, "#!/no/python"),
        (b"#!/bin/sh\n", 0o644, "chmod +x"),
    ],
)
def test_a_script_that_cannot_start_gets_its_cause(tmp_path, text, mode, cause):
    (tmp_path / "s").write_bytes(text)
    (tmp_path / "s").chmod(mode)
    assert cause in run(["./s"], tmp_path, tmp_path / "log", os.environ, 30).fault


def test_a_file_can_be_the_input_and_the_time_is_counted(tmp_path):
    (tmp_path / "in").write_text("deck")
    ending = run(["cat"], tmp_path, tmp_path / "log", os.environ, 30, tmp_path / "in")
    assert (tmp_path / "log").read_text() == "deck"
    assert 0 < ending.seconds < 30


def test_a_keeper_that_died_between_runs_is_replaced(tmp_path, shell):
    shell("echo $PPID > pid")
    os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    assert shell("true").fault is None


def test_a_program_is_killed_at_the_time_limit(shell):
    assert shell("trap '' TERM; sleep 60", 0.05)[1:3] == (True, False)


@linux
def test_descendants_in_other_sessions_are_gone_after_the_run(tmp_path, shell):
    assert shell(ESCAPE).fault is None
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def rank(arguments, before=""):
    code = f"""import os, signal, pathlib
from stratcal.models.own.processes import run
{before}
for arguments in {arguments!r}:
    run(arguments, pathlib.Path(), pathlib.Path("log"), os.environ, 60)"""
    return [sys.executable, "-c", code]


@linux
def test_descendants_die_with_a_rank_whose_group_is_killed(tmp_path):
    line = rank([["sh", "-c", f"{ESCAPE}; touch ready; sleep 60"]])
    with subprocess.Popen(line, cwd=tmp_path, start_new_session=True) as process:
        ready = eventually((tmp_path / "ready").exists)
        os.killpg(process.pid, signal.SIGKILL)
    assert ready
    assert eventually(lambda: is_gone(tmp_path / "pid"))


@linux
def test_a_program_inherits_no_signal_settings_or_descriptors(tmp_path):
    before = """signal.signal(signal.SIGQUIT, signal.SIG_IGN)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
os.dup2(1, 9)"""
    programs = [["grep", "-E", "Sig(Blk|Ign)", "/proc/self/status"], ["ls", "/proc/self/fd"]]
    subprocess.run(rank(programs, before), cwd=tmp_path, check=True)
    _, blocked, _, ignored, *descriptors = (tmp_path / "log").read_text().split()
    assert int(blocked, 16) == int(ignored, 16) % 2**31 == 0
    assert descriptors == ["0", "1", "2", "3"]  # the last is the listing's own


@pytest.mark.slow
def test_time_spent_suspended_does_not_count(shell):
    assert shell("kill -STOP $PPID; sleep 3; kill -CONT $PPID; sleep 0.2", 2.5).fault is None
