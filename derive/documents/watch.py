"""Waiting for files to be saved."""

import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

_POLL_SECONDS = 0.25


def changes(files: Callable[[], Iterable[Path]]) -> Iterator[None]:
    """Yield at once, and again after each change to one of `files()`, which may itself change."""
    while True:
        # Stamped before the caller reads them, so that a save during its work is not missed.
        watched = list(files())
        stamps = _stamps(watched)
        yield
        while _stamps(watched) == stamps:
            time.sleep(_POLL_SECONDS)
        while stamps != (stamps := _stamps(watched)):  # an editor may save in several steps
            time.sleep(_POLL_SECONDS)


def _stamps(files: list[Path]) -> list[tuple[int, int, int] | None]:
    return [_stamp(file) for file in files]


def _stamp(file: Path) -> tuple[int, int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
