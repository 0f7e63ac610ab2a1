"""Heddle's exceptions. Their text is what the heddle command would print."""


class Error(Exception):
    """The base of Heddle's exceptions."""


class CompileError(Error):
    """The program was refused."""


class ArgumentError(Error, TypeError, ValueError):
    """The arguments do not fit the function. Nothing has run."""


class RunError(Error):
    """The program failed as it ran. Its arrays may be partly written."""
