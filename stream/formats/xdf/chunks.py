"""XDF's building blocks, as bytes."""

import struct
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gazeshot.stream.arrays import Floats

MAGIC = b"XDF:"
FILE_HEADER, STREAM_HEADER, SAMPLES, CLOCK_OFFSET, BOUNDARY, STREAM_FOOTER = range(1, 7)
BOUNDARY_SIGNATURE = bytes.fromhex("43a546dccbf5410fb30ed5467383cbe4")
FORMAT_VERSION = 1
VERSION_TAG = "gazeshot_format_version"


def chunk(tag: int, content: bytes) -> bytes:
    return _count(len(content) + 2) + struct.pack("<H", tag) + content


def stream_chunk(tag: int, stream: int, content: bytes) -> bytes:
    return chunk(tag, struct.pack("<I", stream) + content)


def info_xml(**fields: object) -> bytes:
    elements = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
    return f'<?xml version="1.0"?><info>{elements}</info>'.encode()


def numbers_chunk(stream: int, values: NDArray[np.generic], stamps_s: Floats, dtype: str) -> bytes:
    rows = np.empty(
        len(values), [("stamp_bytes", "u1"), ("stamp", "<f8"), ("values", dtype, values.shape[1:])]
    )
    rows["stamp_bytes"], rows["stamp"], rows["values"] = 8, stamps_s, values
    return stream_chunk(SAMPLES, stream, _count(len(rows)) + rows.tobytes())


def texts_chunk(stream: int, rows: Sequence[Sequence[bytes]], stamps_s: Sequence[float]) -> bytes:
    parts = [
        struct.pack("<Bd", 8, stamp_s) + b"".join(_count(len(text)) + text for text in row)
        for row, stamp_s in zip(rows, stamps_s, strict=True)
    ]
    return stream_chunk(SAMPLES, stream, _count(len(parts)) + b"".join(parts))


def _count(value: int) -> bytes:
    return struct.pack("<BB", 1, value) if value < 256 else struct.pack("<BI", 4, value)
