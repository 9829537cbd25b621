"""Exceptions for what cannot be done, and warnings for what was read past."""


class Error(Exception):
    """The base of perfmill's exceptions. Its text is a sentence for the user.

    Attributes:
        offset: Where in the input the trouble is, in bytes; None if it has no place.
    """

    offset: int | None = None


class ReadError(Error, OSError):
    """The system refused to open or read something."""


class ExistsError(Error, FileExistsError):
    """An output is there already, and may not be replaced."""


class NotARecordingError(Error):
    """The input is something else."""


class DamagedError(Error):
    """So little is intact that nothing can be read, or damage was met with `strict=True`."""


class LimitError(Error):
    """The input exceeds one of the documented limits."""


class UnsupportedError(Error):
    """The recording lacks what the request needs."""


class InvalidArgumentError(Error, ValueError):
    """There is no such column or event, or another argument makes no sense."""


class RecordingWarning(UserWarning):
    """The result is not all that happened, or not quite in order."""


class DamageWarning(RecordingWarning):
    """A part of the input could not be read."""


class LossWarning(RecordingWarning):
    """Records were lost while the recording was made."""


class SymbolWarning(RecordingWarning):
    """Names are missing or doubtful, or stacks are broken."""
