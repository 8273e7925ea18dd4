import datetime
import os
import subprocess
import sys
from pathlib import Path

import gridq
import pytest


def test_a_command_is_submitted_awaited_and_read(grid):
    with gridq.Client() as client:
        job = client.submit(
            ["sh", "-c", 'echo "$0 $A"; echo oops >&2; exit 3', "--a b"], env={"A": "1,2"}
        )
        assert job.wait() == "failed"
        assert (job.exit_code, job.logs()) == (3, ("--a b 1,2\n", "oops\n"))
        assert [task["id"] for task in client.jobs(state="failed")] == [job.id]
        assert job.retry().wait() == "failed"


def test_a_later_process_picks_up_an_array_and_its_outputs(grid):
    submit = (
        "import gridq; print(gridq.Client().submit(['sh', '-c', 'echo {} | tee {}.txt'],"
        " array=range(1, 6, 2), outputs=['{}.txt']))"
    )
    job = gridq.Client().job(int(subprocess.check_output([sys.executable, "-c", submit])))
    assert job.wait() == "completed"
    assert job.task(3).logs().stdout == "3\n"
    job.fetch()
    assert Path("5.txt").read_text() == "5\n"


def test_a_wait_times_out_and_the_job_can_be_changed(grid):
    client = gridq.Client()
    job = client.submit(["true"], hold=True, deadline=datetime.timedelta(hours=1))
    with pytest.raises(TimeoutError):
        job.wait(timeout=0.1)
    job.edit(priority=5)
    assert (job.state, job.tasks()[0]["priority"]) == ("waiting", 5)
    after = client.submit(["true"], after=job)
    job.release()
    assert after.wait(timeout=60) == "completed"


def test_a_known_program_has_a_forecast(grid):
    client = gridq.Client()
    client.submit(["sleep", "0.1"], array=range(4)).wait()
    assert (
        client.forecast(["sleep", "0.1"])["expected_end"]
        > datetime.datetime.now().astimezone().timestamp() - 60
    )
    assert client.submit(["sleep", "600"]).forecast()["at_risk"] is False


def test_a_job_gets_the_folder_and_environment_of_its_moment(private_grid, monkeypatch):
    client = gridq.Client()
    client.submit(["true"]).wait()
    os.mkdir(b"caf\xe9")
    monkeypatch.chdir(os.fsdecode(b"caf\xe9"))
    monkeypatch.setenv("LATER", "yes")
    client.submit(["sh", "-c", "echo $LATER >said"]).wait()
    assert Path("said").read_text() == "yes\n"


def test_no_process_starts_for_a_call(grid, monkeypatch):
    client = gridq.Client()
    job = client.submit(["true"])
    monkeypatch.setenv("GRIDQ_PROGRAM", "/no/such/gridq")
    assert client.submit(["true"], after=job).wait() == "completed"
    with pytest.raises(gridq.Error, match="GRIDQ_PROGRAM"):
        gridq.Client().status()


def test_mistakes_are_named(grid):
    client = gridq.Client()
    with pytest.raises(gridq.InputError, match="no job 99"):
        client.job(99)
    with pytest.raises(gridq.InputError, match="list of words"):
        client.submit("ls -l")
    with pytest.raises(gridq.InputError, match="zero byte"):
        client.submit(["echo", "a\0b"])
    assert client.jobs() == []
