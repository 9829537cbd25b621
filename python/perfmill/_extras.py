"""Tells which extra a missing package comes with."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def importing_extra(extra: str, *, exits: bool = False) -> Iterator[None]:
    """With `exits`, for a module that runs as a program, there is no traceback."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"this needs {error.name}, which is not installed: pip install 'perfmill[{extra}]'"
        if exits:
            raise SystemExit(f"perfmill: error: {message}") from None
        raise ModuleNotFoundError(message, name=error.name) from None
