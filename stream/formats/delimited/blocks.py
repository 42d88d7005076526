"""A table's rows, a block at a time."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.delimited.header import SPACES, Header
from gazeshot.stream.formats.source import MAX_SAMPLES, check_count, line_blocks, open_text

_BLOCK_CELLS = 4_000_000


class Block(NamedTuple):
    """Whole lines in UTF-8, of which `ended` have a line end. The first is line `line` of the file."""

    data: bytes
    line: int
    ended: int


def row_blocks(header: Header, width: int) -> Iterator[Block]:
    """Short lines would swell into `width` empty cells each, so a block holds only so many."""
    line, size, most_lines = header.skip + 1, 0, _BLOCK_CELLS // (width + 1)
    with open_text(header.path) as text:
        for _ in range(header.skip):
            text.readline()
        for lines in line_blocks(text, header.path):
            data = (spaces_to_tabs(lines) if header.separator == SPACES else lines).encode()
            is_end = np.frombuffer(data, np.uint8) == ord("\n")
            left = int(np.count_nonzero(is_end))
            check_count(line + left, MAX_SAMPLES, "lines", header.path)
            size += len(data)
            if (line + left) * width > _BLOCK_CELLS + 2 * size:
                raise GazeshotError(f"{header.path} is mostly empty lines. Check the file, or remove them.")
            cuts = np.flatnonzero(is_end)[most_lines - 1 :: most_lines] + 1 if left > most_lines else ()
            for start, stop in pairwise([0, *cuts, len(data)]):
                ended = min(left, most_lines)
                yield Block(data[start:stop], line, ended)
                line, left = line + ended, left - ended


def spaces_to_tabs(text: str) -> str:
    return re.sub(r"[ \t]+", "\t", re.sub(r"(?m)^[ \t]+", "", text))
