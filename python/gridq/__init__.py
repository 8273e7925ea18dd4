"""Runs functions and commands on a gridq grid. docs/python.md is the manual."""

from importlib.util import find_spec

from gridq.client import Client, Job, Logs
from gridq.errors import Error, InputError, TaskError
from gridq.executor import Executor
from gridq.futures import Future

__all__ = ["Client", "Error", "Executor", "Future", "InputError", "Job", "Logs", "TaskError"]

if find_spec("joblib") is not None:
    from gridq.joblib import register

    register()
