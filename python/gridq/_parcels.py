"""The files that carry calls to a worker, which needs nothing installed but Python."""

from __future__ import annotations

import base64
import functools
import itertools
import pickle
import shutil
import site
import sys
import sysconfig
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from gridq.errors import InputError, RemoteTraceback, TaskError

Call = tuple[tuple[Any, ...], dict[str, Any]]

_VERSION = "{}.{}".format(*sys.version_info)
# The submitter's own Python if the worker has it, or else the likeliest.
_FIND_PYTHON = f"""for python in "$0" python{_VERSION} python3; do
  command -v "$python" >/dev/null && exec "$python" "$@"
done
echo "this worker has no Python; install {_VERSION} there" >&2; exit 127"""


class Parcel(NamedTuple):
    folder: Path
    command: list[str]
    inputs: list[str]


def name_of(function: Callable[..., Any]) -> str:
    """The name under which the grid learns its run times."""
    while isinstance(function, functools.partial):
        function = function.func
    name = str(getattr(function, "__qualname__", type(function).__qualname__))
    if name.endswith("<lambda>"):
        code = function.__code__
        return f"lambda@{Path(code.co_filename).name}:{code.co_firstlineno}"
    return name.replace("<locals>.", "")


def _own_modules() -> Iterator[tuple[Path, str]]:
    """The loaded modules that are not installed, with their places in a folder of modules."""
    installed = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__") or ""
        if file.endswith(".py") and not file.startswith(installed) and not name.startswith("__"):
            ending = "/__init__.py" if Path(file).name == "__init__.py" else ".py"
            yield Path(file), name.replace(".", "/") + ending


class Parcels:
    """A temporary folder, from which all jobs of one executor take their inputs."""

    def __init__(self, python: str | None, inputs: Sequence[Path]) -> None:
        for path in inputs:
            if path.is_absolute() or ".." in path.parts or not path.exists():
                raise InputError(
                    f"the input {path} must exist, as a path inside the present folder"
                )
        self._temporary = tempfile.TemporaryDirectory(prefix="gridq-python-")
        self.root = Path(self._temporary.name)
        self._python = [python] if python else ["sh", "-c", _FIND_PYTHON, sys.executable]
        self._inputs = [str(path) for path in inputs]
        self._numbers = itertools.count(1)
        (self.root / "_gridq").mkdir()
        for path in inputs:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                shutil.copytree(path, self.root / path)
            else:
                shutil.copy2(path, self.root / path)

    def pack(
        self, function: Callable[..., Any], tasks: Iterable[list[Call]], array: bool
    ) -> Parcel:
        """The tasks are numbered from 1, or the only one is 0."""
        name = f"_gridq/{next(self._numbers)}"
        folder = self.root / name
        pickled = pickle.dumps([path for path in sys.path if path]) + cloudpickle.dumps(function)
        folder.mkdir()
        (folder / "function").write_bytes(pickled)
        for number, calls in enumerate(tasks, int(array)):
            (folder / str(number)).write_bytes(cloudpickle.dumps(calls))

        def literal(words: list[str]) -> list[str]:
            return [word.replace("{", "{{") if array else word for word in words]

        archive = self._archive()
        files = [f"{name}/function", f"{name}/{'{}' if array else 0}"]
        return Parcel(
            folder,
            [*literal(self._python), archive, _VERSION, *files],
            [archive, *files, *literal(self._inputs)],
        )

    def remove(self) -> None:
        self._temporary.cleanup()

    def _archive(self) -> str:
        name = f"_gridq/{len(sys.modules)}.pyz"  # An import may add one of the user's modules.
        if not (self.root / name).exists():
            with zipfile.PyZipFile(str(self.root / name), "w") as archive:
                archive.write(Path(__file__).with_name("_worker.py"), "__main__.py")
                archive.writepy(str(Path(cloudpickle.__file__).parent))
                for file, place in _own_modules():
                    if file.exists():
                        archive.writestr(f"modules/{place}", file.read_bytes())
        return name


def outcomes_in(stdout: bytes) -> dict[int, bytes]:
    """By task. A task that was ended early has written no line, or a part of one."""
    lines = (line.split() for line in stdout.splitlines())
    return {int(words[0]): words[1] for words in lines if len(words) == 2 and words[0].isdigit()}


def unpack(outcome: bytes) -> list[Any]:
    """Returns the values of a task's calls, or raises what one of them raised."""
    values, pickled_error, remote_traceback = pickle.loads(base64.b64decode(outcome))
    if values is not None:
        return list(values)
    try:
        error = pickle.loads(pickled_error)
    except Exception:
        error = TaskError(
            f"an exception that cannot be pickled: {remote_traceback.splitlines()[-1]}"
        )
    raise error from RemoteTraceback(f"\n{remote_traceback}")
