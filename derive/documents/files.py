"""Opening a user's file, with errors that name it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from derive import limits
from derive.errors import InputError, LimitError


@contextmanager
def opened(path: Path, most_bytes: int = limits.FILE_BYTES) -> Iterator[TextIO]:
    try:
        if path.stat().st_size > most_bytes:
            raise LimitError(f"{path}: the file is larger than {most_bytes // 2**20} MiB")
        with path.open(encoding="utf-8-sig") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: the file is not UTF-8 text; save it as UTF-8") from None


def text_of(path: Path) -> str:
    with opened(path) as stream:
        text = stream.read()
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}:{line}: there is a NUL character; save the file as UTF-8 text")
    return text
