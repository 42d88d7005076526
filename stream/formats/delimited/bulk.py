"""Some columns of a large table, as arrays. Tidy blocks are scanned; the rest go through Polars."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from gazeshot.stream.arrays import Bools, Floats, Ints
from gazeshot.stream.formats.delimited.blocks import Block, row_blocks
from gazeshot.stream.formats.delimited.header import Column, Header
from gazeshot.stream.formats.delimited.scan import NUMBER, TEXT, scan_rows
from gazeshot.stream.formats.delimited.spelling import MISSING

_MOST_WORDS = 20_000  # in a block; their indices are 16-bit
_EXPONENT = re.compile(r"-?\d(\.\d+)?[eE][+-]?\d+", re.ASCII)


@dataclass(frozen=True, eq=False)
class Texts:
    """A column of few distinct texts. Code 0 is the empty one."""

    codes: NDArray[np.int32]
    distinct: list[str]

    def __getitem__(self, row: int) -> str:
        return str(self.distinct[self.codes[row]])

    def present(self) -> list[str]:
        return sorted(self.distinct[code] for code in np.flatnonzero(np.bincount(self.codes)) if code)

    def equals(self, text: str) -> Bools:
        matches: Bools = self.codes == (self.distinct.index(text) if text in self.distinct else -1)
        return matches


@dataclass(frozen=True, eq=False)
class Columns:
    """A row for each line of the table, empty or not. Missing numbers are NaN."""

    numbers: dict[str, Floats]
    texts: dict[str, Texts]
    notes: list[str]

    def __len__(self) -> int:
        return len(next(iter(self.numbers.values())))

    def only(self, rows: Bools) -> "Columns":
        numbers = {name: values[rows] for name, values in self.numbers.items()}
        texts = {name: Texts(one.codes[rows], one.distinct) for name, one in self.texts.items()}
        return Columns(numbers, texts, self.notes)


@dataclass
class _Growing:
    """A column so far. One that never changes, as many in an export, is kept as a single value.

    A bytearray grows in place, where joining blocks would need the memory twice.
    """

    column: Column
    rows: int = 0
    data: bytearray = field(default_factory=bytearray)
    is_constant: bool = True
    codes: dict[str, int] = field(default_factory=lambda: {"": 0})

    def code(self, text: str) -> int:
        return self.codes.setdefault(text.strip(), len(self.codes))

    def add(self, values: Floats | Ints) -> None:
        cells = np.ascontiguousarray(values, np.int32 if self.column.is_text else np.float64)
        if self.is_constant:
            self.data = self.data or bytearray(cells[:1].data)
            self.is_constant = self.data * len(cells) == cells.tobytes()
            self.data *= 1 if self.is_constant else self.rows
        if not self.is_constant:
            self.data += cells.data
        self.rows += len(cells)

    def numbers(self) -> Floats:
        return np.broadcast_to(np.frombuffer(self.data), self.rows)

    def texts(self) -> Texts:
        return Texts(np.broadcast_to(np.frombuffer(self.data, np.int32), self.rows), [*self.codes])


def read_columns(header: Header, columns: Mapping[str, Column]) -> Columns:
    growing, notes = [_Growing(column) for column in columns.values()], []
    for block in row_blocks(header, len(columns)):
        whole = block.data.rfind(b"\n") + 1
        if last := block.data[whole:]:
            # A program that was stopped while writing leaves a last line with too few cells.
            named = len(header.names) - (not header.names[-1])
            is_cut = last.count(header.delimiter.encode()) < named - 1
            notes += ["The last line is cut off and was left out."] * (is_cut and not last.isspace())
            block = (
                Block(block.data[:whole], block.line, block.ended)
                if is_cut
                else Block(block.data + b"\n", block.line, block.ended + 1)
            )
        if block.ended and not _add_tidy(header, block, growing):
            header = _add_any(header, block, growing)
    named_columns = list(zip(columns, growing, strict=True))
    numbers = {name: one.numbers() for name, one in named_columns if not one.column.is_text}
    return Columns(numbers, {name: one.texts() for name, one in named_columns if one.column.is_text}, notes)


def _add_tidy(header: Header, block: Block, growing: list[_Growing]) -> bool:
    columns = [one.column for one in growing]
    if any(column.is_date for column in columns):
        return False
    wanted = np.array(
        [(one.index, TEXT if one.is_text else NUMBER if one.part is None else one.part) for one in columns],
        np.int64,
    )
    values = np.full((len(columns), block.ended), np.nan)
    words, spans = np.full(values.shape, -1, np.int16), np.empty((_MOST_WORDS, 3), np.int64)
    decimal = ord(header.decimal_marks[0]) if header.decimal_marks else -1
    data = np.frombuffer(block.data, np.uint8)
    count = scan_rows(data, ord(header.delimiter), decimal, len(header.names), wanted, values, words, spans)
    if count < 0:
        return False
    meanings = np.zeros(count + 1)  # the last is for cells that hold no word
    for word, (slot, start, stop) in enumerate(spans[:count].tolist()):
        text, target = block.data[start:stop].decode().strip(), growing[slot]
        if target.column.is_text:
            meanings[word] = target.code(text.replace('""', '"'))
        elif _EXPONENT.fullmatch(text):
            meanings[word] = float(text)
        elif text.lower() in MISSING or text.lower() in target.column.words:
            meanings[word] = target.column.words.get(text.lower(), np.nan)
        else:
            return False
    wordy = set(spans[:count, 0].tolist())
    for slot, target in enumerate(growing):
        if target.column.is_text:
            target.add(meanings.take(words[slot]))
        else:
            target.add(
                np.where(words[slot] < 0, values[slot], meanings.take(words[slot]))
                if slot in wordy
                else values[slot]
            )
    return True


def _add_any(header: Header, block: Block, growing: list[_Growing]) -> Header:
    """Returns the header, with any decimal mark that this block was the first to show."""
    from gazeshot.stream.formats.delimited.cells import cells_of, numbers_of, with_marks

    cells = cells_of(header, block, sorted({one.column.index for one in growing}))
    header = with_marks(header, cells)
    for target in growing:
        if target.column.is_text:
            texts = cells[str(target.column.index)].fill_null("")
            codes = {text: target.code(text) for text in texts.unique()}
            target.add(texts.replace_strict(codes).to_numpy())
        else:
            target.add(numbers_of(header, cells, target.column).to_numpy())
    return header
