"""Unmodified workflow tools see a failing job as failed, and cancel. docs/recipes.md has their successes."""

import os
import signal
import subprocess
import time
from pathlib import Path

import gridq
import pytest


@pytest.fixture
def slurm(private_grid, monkeypatch):
    folder = subprocess.check_output(["gridq", "slurm-path"], text=True).strip()
    monkeypatch.setenv("PATH", folder, prepend=":")
    monkeypatch.setenv("USER", subprocess.check_output(["id", "-un"], text=True).strip())
    subprocess.run(["gridq", "up", "--detach"], check=True)
    return lambda: [task["state"] for task in gridq.Client().jobs()]


def test_another_python_version_is_named(private_grid):
    with (
        gridq.Executor(python="/usr/bin/python3") as pool,
        pytest.raises(
            gridq.TaskError, match=r"/usr/bin/python3 is Python 3\.\d+, and .* Python 3\.12"
        ),
    ):
        pool.submit(print).result()


def test_submitit(slurm, until):
    import submitit

    executor = submitit.AutoExecutor(folder="logs")
    executor.update_parameters(timeout_min=1, mem_gb=0.1)
    with pytest.raises(submitit.core.utils.FailedJobError, match="ZeroDivisionError"):
        executor.submit(divmod, 1, 0).result()
    job = executor.submit(time.sleep, 600)
    until(lambda: slurm() == ["failed", "running"])
    job.cancel()
    assert job.get_info(mode="force")["State"] == "CANCELLED"


def test_submitit_checkpoints_and_requeues_on_a_signal(slurm, until):
    import submitit

    class Resumes(submitit.helpers.Checkpointable):
        began = False

        def __call__(self):
            if not self.began:
                self.began = True
                Path("began").touch()
                time.sleep(600)
            return "resumed"

    job = submitit.AutoExecutor(folder="logs").submit(Resumes())
    until(Path("began").exists)
    subprocess.run(["scancel", job.job_id, "--signal", "USR2"], check=True)
    assert job.result() == "resumed"


def test_parsl(slurm, until):
    from parsl.jobs.states import JobState
    from parsl.providers import SlurmProvider

    provider = SlurmProvider(exclusive=False)
    provider.script_dir = os.getcwd()
    jobs = [provider.submit(command, 1) for command in ("kill -9 $PPID $$", "sleep 600")]
    until(lambda: slurm() == ["failed", "running"])
    assert [status.state for status in provider.status(jobs)] == [JobState.FAILED, JobState.RUNNING]
    assert provider.cancel(jobs[1:]) == [True]
    assert slurm() == ["failed", "cancelled"]


def test_dask(slurm, until):
    from dask_jobqueue import SLURMCluster
    from distributed import Client

    local = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        SLURMCluster(
            cores=1,
            memory="500MB",
            n_workers=1,
            scheduler_options=local,
            worker_extra_args=["--host 127.0.0.1", "--no-dashboard"],
        ) as cluster,
        Client(cluster) as client,
    ):
        with pytest.raises(ZeroDivisionError):
            client.submit(divmod, 1, 0).result()
        assert slurm() == ["running"]
    until(lambda: slurm() == ["cancelled"])


def test_snakemake(slurm, until):
    Path("Snakefile").write_text(
        'rule fails:\n  output: "a"\n  shell: "exit 3"\nrule hangs:\n  output: "b"\n  shell: "sleep 600"\n'
    )
    command = ["/usr/bin/snakemake", "--slurm", "--jobs", "2"]
    failed = subprocess.run([*command, "a"], capture_output=True, text=True, check=False)
    assert failed.returncode == 1
    assert "SLURM status is: 'FAILED'" in failed.stderr
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    with subprocess.Popen([*command, "b"], stderr=subprocess.PIPE, text=True) as hanging:
        next(line for line in hanging.stderr if "has been submitted" in line)
        until(lambda: slurm() == ["failed", "running"])
        hanging.send_signal(signal.SIGINT)
        hanging.stderr.read()
    assert slurm() == ["failed", "cancelled"]
