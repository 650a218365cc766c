"""The Slurm scripts under a real one-node Slurm, with its own config, key and network."""

import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
import xarray as xr

pytestmark = pytest.mark.slurm

STRATCAL = Path(sys.executable).with_name("stratcal")
NEEDED = ("slurmctld", "slurmd", "sbatch", "munged", "ip", "unshare", "nsenter")
ENDED = ("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT")
# Slurm's look-ups fail on a machine whose only address is 127.0.0.1.
LOOPBACK = "ip link set lo up && ip address add 127.0.0.2/8 dev lo"
# A requeued job waits for cred_expire seconds, which is 120 by default.
CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
FirstJobId={first_job}
AuthInfo=socket={folder}/munge.socket,cred_expire=10
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=2 Gres=gpu:2
PartitionName=all Nodes=node Default=YES
"""


def wait_until(condition):
    for _ in range(900):
        if condition():
            return
        time.sleep(0.2)
    raise TimeoutError


class Slurm:
    def __init__(self, folder, network):
        self.prefix = ["nsenter", f"--net={network}", "env", f"SLURM_CONF={folder}/slurm.conf"]

    def __call__(self, *words):
        line = [*self.prefix, *map(str, words)]
        return subprocess.run(line, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()

    def submit(self, script, *arguments):
        return self("sbatch", "--parsable", "--ntasks=2", script, *arguments)

    def show(self, job, field):
        return self("squeue", "-h", "--states=all", "-j", job, f"--Format={field}")

    def wait_for(self, job, *states):
        wait_until(lambda: self.show(job, "State") in (*states, *ENDED))
        return self.show(job, "State")

    def ending(self, job):
        """The job's last state, and how often it was requeued."""
        return self.wait_for(job), int(self.show(job, "RestartCnt"))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    if os.geteuid() or not all(map(shutil.which, NEEDED)):
        pytest.fail("needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2")
    folder = tmp_path_factory.mktemp("slurm")
    host = socket.gethostname().partition(".")[0]
    # MPI libraries name files after the job's id, so two runs of these tests should not share one.
    config = CONFIG.format(folder=folder, host=host, first_job=10 * os.getpid())
    (folder / "slurm.conf").write_text(config)
    (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-1] Flags=nvidia_gpu_env\n")
    for index in range(2):  # Slurm wants device files: these are copies of /dev/null
        os.mknod(folder / f"gpu{index}", stat.S_IFCHR | 0o600, os.makedev(1, 3))
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))

    with ExitStack() as daemons, (folder / "daemons.log").open("w") as log:

        def start(*line):
            daemon = daemons.enter_context(subprocess.Popen(line, stdout=log, stderr=log))
            daemons.callback(daemon.terminate)
            return daemon

        # srun listens on every interface, so give it a network that has only loopback.
        isolated = ["unshare", "--net", "sh", "-c", f'{LOOPBACK} && exec "$@"', "sh"]
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        # --force, since other users cannot reach the socket in a private folder.
        munged = start(*isolated, "munged", "-F", "--force", "-S", folder / "munge.socket", *files)
        wait_until(lambda: (folder / "munge.socket").exists() or munged.poll() is not None)
        assert munged.poll() is None, (folder / "daemons.log").read_text()
        slurm = Slurm(folder, f"/proc/{munged.pid}/ns/net")
        start(*slurm.prefix, "slurmctld", "-D")
        start(*slurm.prefix, "slurmd", "-D", "-N", "node")
        wait_until(lambda: slurm("sinfo", "-h", "--format=%T") == "idle")
        yield slurm


@pytest.fixture
def slurm(cluster, home, program, pytestconfig, monkeypatch):
    plugin = "pmix" if pytestconfig.getoption("launcher") == "openmpi" else "pmi2"
    monkeypatch.setenv("SLURM_MPI_TYPE", plugin)
    yield cluster
    cluster("scancel", "--partition=all")
    wait_until(lambda: not cluster("squeue", "-h"))


def log(job):
    return Path(f"stratcal-{job}.log").read_text()


def configure(settings):
    """Puts settings in the config itself, where they can change while a job is queued."""
    config = Path("my basin.toml")
    rest = config.read_text().split("# settings\n")[-1]
    above = [each for each in settings if not each.startswith("model.")]  # its table follows
    config.write_text("\n".join([*above, "# settings", rest]))


@pytest.fixture
def endless(home, small):
    """Makes the campaign outlast any wait here. Its first runs are those of the small one."""
    configure([*(each for each in small if "surrogate.runs" not in each), "surrogate.runs=50000"])


def wait_for_training(slurm, job, folder):
    since = time.time()

    def training():
        assert slurm.show(job, "State") not in ENDED, log(job)
        with suppress(FileNotFoundError):
            progress = json.loads(Path(folder, "progress.json").read_text())
            return progress["started"] > since and any(
                stage["name"] == "training" and stage["done"] > stage["reused"]
                for stage in progress["stages"]
            )
        return False

    wait_until(training)


def assert_resumed_to_the_bits_of_an_unbroken_run(folder):
    progress = json.loads(Path(folder, "progress.json").read_text())
    assert (progress["state"], progress["ranks"]) == ("finished", 2)
    assert any(stage["name"] == "training" and stage["reused"] for stage in progress["stages"])
    subprocess.run([STRATCAL, "run", "my basin.toml", "--out", "unbroken"], check=True)
    trees = (xr.load_datatree(Path(each, "results.nc")) for each in (folder, "unbroken"))
    xr.testing.assert_identical(*trees)


def test_slurms_own_warning_requeues_the_job_until_it_is_done(slurm, jobs, endless, small):
    job = slurm.submit(jobs / "slurm_cpu.sh", "my basin.toml", "--out", "first try")
    for _ in range(2):  # twice, since a requeued job must be warned as well
        wait_for_training(slurm, job, "first try")
        # Now the end is near, as Slurm notices within half a minute.
        slurm("scontrol", "update", f"JobId={job}", "TimeLimit=4")
        assert slurm.wait_for(job, "PENDING") == "PENDING", log(job)
        slurm("scontrol", "update", f"JobId={job}", "TimeLimit=60")
    configure(small)
    assert slurm.ending(job) == ("COMPLETED", 2), log(job)
    assert log(job).count("Stopped, since SIGUSR1") == 2
    assert_resumed_to_the_bits_of_an_unbroken_run("first try")


def test_ranks_get_a_gpu_each_and_a_job_with_a_stuck_rank_is_requeued(
    slurm, jobs, endless, small, program
):
    note = 'echo $$ "$CUDA_VISIBLE_DEVICES" > "rank$SLURM_PROCID"'
    program("stratcal", f'{note}; exec "{STRATCAL}" "$@"')
    job = slurm.submit(jobs / "slurm_gpu.sh", "my basin.toml", "--out", "gpu")
    wait_for_training(slurm, job, "gpu")
    (_, first), (worker, second) = (Path(f"rank{rank}").read_text().split() for rank in (0, 1))
    assert {first, second} == {"0", "1"}
    os.kill(int(worker), signal.SIGSTOP)  # so the root has to abort the job
    configure(small)
    slurm("scancel", "--signal=USR1", job)
    assert slurm.ending(job) == ("COMPLETED", 1), log(job)
    assert_resumed_to_the_bits_of_an_unbroken_run("gpu")


def test_a_cancelled_job_stays_cancelled(slurm, jobs, endless):
    job = slurm.submit(jobs / "slurm_cpu.sh", "my basin.toml", "--out", "cancelled")
    wait_for_training(slurm, job, "cancelled")
    slurm("scancel", job)
    assert slurm.ending(job) == ("CANCELLED", 0), log(job)
    assert json.loads(Path("cancelled/progress.json").read_text())["state"] == "stopped"


def test_bad_input_is_not_requeued(slurm, jobs):
    job = slurm.submit(jobs / "slurm_cpu.sh", "absent.toml")
    assert slurm.ending(job) == ("FAILED", 0)
    assert "ExitCode=2:0" in slurm("scontrol", "show", "job", job), log(job)


def test_a_killed_rank_ends_the_job_and_is_not_requeued(slurm, jobs, program):
    program("stratcal", "((SLURM_PROCID)) && kill -KILL $$; exec sleep 600")
    job = slurm.submit(jobs / "slurm_cpu.sh", "my basin.toml")
    assert slurm.ending(job) == ("FAILED", 0)


def test_a_job_that_only_ever_stops_is_given_up(slurm, jobs, monkeypatch):
    monkeypatch.setenv("MAX_RESTARTS", "1")
    job = slurm.submit(jobs / "slurm_cpu.sh", "my basin.toml", "--time-limit", "00:00:00")
    assert slurm.ending(job) == ("FAILED", 1), log(job)
    assert "Not requeued" in log(job)


def test_srun_without_an_mpi_plugin_is_refused(slurm, jobs, monkeypatch):
    monkeypatch.setenv("SLURM_MPI_TYPE", "none")
    job = slurm.submit(jobs / "slurm_cpu.sh", "my basin.toml")
    assert slurm.ending(job) == ("FAILED", 0)
    assert log(job).count("--mpi=pmi2") == 1, log(job)
