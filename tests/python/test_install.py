import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

USE = "import gridq; print(gridq.__file__, gridq.Executor().submit(pow, 2, 5).result())"


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_pip_installs_it_and_it_works_outside_the_checkout(way, private_grid, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    shutil.copytree(Path(__file__).parents[2] / "python", "checkout/python")
    pip = ["venv/bin/python", "-m", "pip", "--no-cache-dir"]
    offline = ["--no-index", "--no-build-isolation"]
    steps = [[sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "venv"]]
    if way == "wheel":
        steps.append([*pip, "wheel", *offline, "--no-deps", "checkout/python"])
        steps.append([*pip, "install", *offline, "--find-links", ".", "gridq"])
    else:
        git = ["git", "-C", "checkout", "-c", "user.name=test", "-c", "user.email=test@invalid"]
        steps += [[*git, "init"], [*git, "add", "."], [*git, "commit", "-m", "All"]]
        steps.append(
            [*pip, "install", *offline, f"git+file://{os.getcwd()}/checkout#subdirectory=python"]
        )
    for step in steps:
        subprocess.run(step, check=True)
    shutil.rmtree("checkout")
    file, value = subprocess.check_output(["venv/bin/python", "-c", USE], text=True).split()
    assert (file.startswith(f"{os.getcwd()}/venv/"), value) == (True, "32")
    assert Path(file).with_name("py.typed").exists()
