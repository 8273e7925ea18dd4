"""What this package raises."""


class Error(RuntimeError):
    """The grid cannot be reached, or cannot do what was asked."""


class InputError(Error, ValueError):
    """An option or a job's id is wrong."""


class TaskError(Error):
    """A call ended without a value or an exception of its own, as when it is killed."""


class RemoteTraceback(Exception):
    """The cause of an exception that was raised on a worker. Its text is the traceback there."""
