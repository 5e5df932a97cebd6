"""Errors whose messages are written for the user: each names the cause and, where there is one, the remedy."""


class MsidError(Exception):
    """Base of every error that bad input can cause."""


class AudioError(MsidError):
    """A recording can't be read or judged."""


class BankError(MsidError):
    """A bank can't be opened or changed."""


class ParameterError(MsidError, ValueError):
    """A parameter is out of range or can't be read."""


class WrongTypeError(ParameterError, TypeError):
    """An argument is of the wrong type, or has a name that the function doesn't take."""


class MethodError(MsidError):
    """A user's own method failed. The exception that it raised is the `__cause__`."""


class FileError(MsidError):
    """A table, lesson, preset or workspace can't be read, or a file can't be written."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the job that called it."""
