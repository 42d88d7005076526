"""A user's file as bytes or text, gzipped or not, within stated limits."""

import gzip
import io
import math
import mmap
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from gazeshot.stream.arrays import Bytes
from gazeshot.stream.errors import GazeshotError

MAX_FILE_BYTES = 16 * 2**30
MAX_SAMPLES = 50_000_000
MAX_MARKERS = 1_000_000
MAX_LINE_CHARACTERS = 2**20
MAX_GZIP_RATIO = 200  # real exports reach about 30
_SMALL_BYTES = 8 * 2**20  # so little may unpack at any ratio
_BLOCK_CHARACTERS = 2**20
_HEAD_BYTES = 2**18
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # nearly any bytes pass for the last


class _Unpacker(io.RawIOBase):
    """Unpacks gzip, and stops as soon as it swells too fast."""

    def __init__(self, packed: io.BufferedReader, path: Path) -> None:
        self._packed, self._path, self._gzip = packed, path, gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
        try:
            count = self._gzip.readinto(buffer)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise GazeshotError(f"{self._path} is a damaged gzip file: {error}. Copy it again.") from None
        if self._gzip.tell() > min(_SMALL_BYTES + MAX_GZIP_RATIO * self._packed.tell(), MAX_FILE_BYTES):
            raise GazeshotError(
                f"{self._path} unpacks to over {MAX_GZIP_RATIO} times its size, or to over "
                f"{MAX_FILE_BYTES >> 30} GB. If it really is a recording, unpack it first."
            )
        return count


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    if not path.is_file():
        cause = "is not a regular file" if path.exists() else "does not exist"
        raise GazeshotError(f"{path} {cause}. Give the path of a file.")
    size = path.stat().st_size
    if size == 0:
        raise GazeshotError(f"{path} is empty. Export or record it again.")
    if size > MAX_FILE_BYTES:
        raise GazeshotError(
            f"{path} is over the limit of {MAX_FILE_BYTES >> 30} GB. Split it into recordings."
        )
    with path.open("rb") as file:
        yield io.BufferedReader(_Unpacker(file, path)) if file.peek(2)[:2] == b"\x1f\x8b" else file


def head_bytes(path: Path) -> bytes:
    with open_bytes(path) as file:
        return file.read(_HEAD_BYTES)


def all_bytes(path: Path) -> Bytes:
    """The whole file, mapped rather than loaded unless it is packed."""
    with open_bytes(path) as file:
        if not isinstance(file.raw, _Unpacker):
            return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)
        data = bytearray()
        while block := file.read(_BLOCK_CHARACTERS):
            data += block
        return np.frombuffer(memoryview(data).toreadonly(), np.uint8)


@contextmanager
def open_text(path: Path) -> Iterator[io.TextIOWrapper]:
    """The file's text, with every kind of line end as "\\n"."""
    import charset_normalizer

    # Dropping a tail of non-ASCII bytes keeps a character from being cut in two.
    head = head_bytes(path)
    head = head.rstrip(bytes(range(128, 256))) if len(head) == _HEAD_BYTES else head
    matches = charset_normalizer.from_bytes(head, cp_isolation=_ENCODINGS, threshold=math.inf)
    match = min(matches, key=lambda one: _ENCODINGS.index(one.encoding), default=None)
    if match is None or "\0" in str(match)[:4096]:
        raise GazeshotError(f"{path} is not a text file. Export the data as CSV or TSV, in UTF-8.")
    encoding = match.encoding.replace("utf_8", "utf_8_sig")
    with open_bytes(path) as file, io.TextIOWrapper(file, encoding, errors="replace") as text:
        yield text


def line_blocks(text: io.TextIOWrapper, path: Path, size: int = _BLOCK_CHARACTERS) -> Iterator[str]:
    """The rest of the text, in blocks of whole lines."""
    while block := text.read(size):
        rest = "" if block.endswith("\n") else text.readline(MAX_LINE_CHARACTERS)
        if len(rest) == MAX_LINE_CHARACTERS:
            raise GazeshotError(
                f"{path} has a line of over {MAX_LINE_CHARACTERS:,} characters. Check the file."
            )
        yield block + rest


def check_count(count: int, limit: int, things: str, path: Path) -> None:
    if count > limit:
        raise GazeshotError(f"{path} holds over {limit:,} {things}, the limit. Split it into smaller files.")
