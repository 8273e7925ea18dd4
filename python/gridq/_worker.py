"""Runs on a worker, as the `__main__` of the archive that `_parcels` makes.

Its arguments are the submitter's Python version, and the files of a function and of its calls.
It writes one line: the task's number and its pickled outcome in base64. So whatever the function
prints goes to standard error.
"""

import base64
import os
import pickle
import sys
import traceback


def failure(error: BaseException) -> bytes:
    import cloudpickle

    text = "".join(traceback.format_exception(type(error), error, error.__traceback__))
    sys.stderr.write(text)
    try:
        pickled = cloudpickle.dumps(error)
    except Exception:
        pickled = b""  # The traceback still tells what it was.
    return pickle.dumps((None, pickled, text))


def values(function_file: str, calls_file: str) -> bytes:
    import cloudpickle

    with open(function_file, "rb") as file:
        # A worker that shares the submitter's folders imports from them, as the submitter did.
        sys.path[1:1] = pickle.load(file)
        sys.path.append(os.path.join(sys.path[0], "modules"))
        function = pickle.load(file)
    with open(calls_file, "rb") as file:
        calls = pickle.load(file)
    return bytes(
        cloudpickle.dumps(([function(*args, **kwargs) for args, kwargs in calls], b"", ""))
    )


def main(version: str, function_file: str, calls_file: str) -> int:
    own = "{}.{}".format(*sys.version_info)
    if own != version:
        sys.exit(
            f"this worker's {sys.executable} is Python {own}, and functions that were pickled by "
            f"Python {version} run only in Python {version}; install that there, and name it with "
            "Executor(python=...)"
        )
    with open(os.dup(1), "wb") as out:
        os.dup2(2, 1)
        try:
            outcome, code = values(function_file, calls_file), 0
        except BaseException as error:
            outcome, code = failure(error), 1
        out.write(os.path.basename(calls_file).encode() + b" " + base64.b64encode(outcome) + b"\n")
    return code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
