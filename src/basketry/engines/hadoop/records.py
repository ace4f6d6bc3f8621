"""The lines that tasks read and write: a label, an order and a payload, with tabs between them.

Hadoop sends a line to the reducer that its label hashes to, and sorts by label and order.

- A *block* is its arrays, compressed and in base64, under the order `part-KEY-TASK-SERIAL`. Hadoop
  holds a line whole in memory, so a large block takes several, and all but its last end in `&`.
- A *note* is a task's account of itself, in JSON, under the order `note`. Streaming has no other
  way back to the driver, so tasks pass on the notes that they read.
"""

import base64
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import IO, Any

import numpy as np
import pyarrow as pa

from basketry.engines.cluster import SideOutput
from basketry.model.arrays import Block, KeyedBlocks
from basketry.model.errors import InputError

_PAYLOAD_BYTES = 1 << 20
_NOTE = b"note"
_SIDE_OUTPUT = b"side"
_PART = re.compile(rb"part(-\d{1,18}){3}")
_DAMAGED = (ValueError, TypeError, IndexError, OSError, OverflowError)
_BEST_ZSTD_RATIO = 1 << 15  # four bytes for a run of 128 KB


@dataclass
class Note:
    job: int
    phase: str
    task: int
    blocks_read: int = 0
    blocks_written: int = 0
    bytes_written: int = 0
    file: int | None = None
    """The position of the task's file among the input's, if the task read text."""
    file_bytes: int = 0
    scan: str | None = None
    """A `ScanReport`, from a task that read the source."""
    seconds: dict[str, float] | None = None
    """The time for each key. It alone differs between two attempts at a task."""
    error: list[str] | None = None
    """As `error_fields` gives it."""


def pack(block: Block) -> bytes:
    arrays = [np.ascontiguousarray(array) for array in block]
    shapes = [
        [array.dtype.str, np.shape(given)] for array, given in zip(arrays, block, strict=True)
    ]
    header = _SIDE_OUTPUT * isinstance(block, SideOutput) + json.dumps(shapes).encode()
    raw = b"".join([header, b"\n", *(array.tobytes() for array in arrays)])
    body = len(raw).to_bytes(8, "little") + pa.compress(raw, "zstd", asbytes=True)
    return base64.b64encode(zlib.crc32(body).to_bytes(4, "little") + body)


def unpack(text: bytes) -> Block:
    try:
        data = base64.b64decode(text, validate=True)
        if len(data) < 12 or zlib.crc32(data[4:]) != int.from_bytes(data[:4], "little"):
            raise ValueError("its checksum is wrong")
        size = int.from_bytes(data[4:12], "little")
        if size > _BEST_ZSTD_RATIO * len(data):
            raise ValueError("its size is wrong")
        raw = pa.decompress(data[12:], size, "zstd", asbytes=True)
        return (SideOutput if raw.startswith(_SIDE_OUTPUT) else tuple)(_arrays(raw))
    except _DAMAGED as error:
        raise InputError(f"A block of an earlier task is damaged: {error}.") from None


def _arrays(raw: bytes) -> Iterator[Any]:
    position = raw.index(b"\n") + 1
    for type_name, shape in json.loads(raw[:position].removeprefix(_SIDE_OUTPUT)):
        if not re.fullmatch(r"[<|][biuf][1248]", type_name):
            raise ValueError("it holds more than numbers")
        array = np.frombuffer(raw, type_name, int(np.prod(shape)), position)
        position += array.nbytes
        yield array.reshape(shape).copy()  # aligned, and a task's to change


class RecordWriter:
    """Gives key k the label at k, counting round."""

    def __init__(self, output: IO[bytes], labels: list[str], task: int) -> None:
        self._output = output
        self._labels = [label.encode() for label in labels]
        self._task = task
        self._serials = count()
        self.blocks = self.bytes = 0

    def block(self, key: int, block: Block) -> None:
        text, label = pack(block), self._labels[key % len(self._labels)]
        for start in range(0, len(text), _PAYLOAD_BYTES):
            order = b"part-%08d-%08d-%010d" % (key, self._task, next(self._serials))
            more = b"&" * (start + _PAYLOAD_BYTES < len(text))
            line = b"%b\t%b\t%b%b\n" % (label, order, text[start : start + _PAYLOAD_BYTES], more)
            self._output.write(line)
            self.bytes += len(line)
        self.blocks += 1

    def note(self, note: Note) -> None:
        """An error goes to every reducer, which then need not start."""
        for label in self._labels if note.error else self._labels[:1]:
            self._output.write(b"%b\t%b\t%b\n" % (label, _NOTE, json.dumps(vars(note)).encode()))


def count_blocks(lines: Iterable[bytes]) -> int:
    fields = map(_fields, lines)
    return sum(order != _NOTE and not payload.endswith(b"&") for _, order, payload in fields)


def read_notes(lines: Iterable[bytes]) -> Iterator[Note]:
    for _, order, payload in map(_fields, lines):
        if order == _NOTE:
            yield _note(payload)


def read_blocks(
    lines: Iterable[bytes], on_note: Callable[[Note], object] = lambda note: None
) -> KeyedBlocks:
    """Gives each block with its key."""
    pieces: list[bytes] = []
    for _, order, payload in map(_fields, lines):
        if order == _NOTE:
            on_note(_note(payload))
            continue
        pieces.append(payload.removesuffix(b"&"))
        if not payload.endswith(b"&"):
            yield int(order.split(b"-")[1]), unpack(b"".join(pieces))
            pieces = []
    if pieces:
        raise InputError("A block of an earlier task is cut short.")


def reducer_labels(reducers: int) -> list[str]:
    """A label for each reducer, which Hadoop's KeyFieldBasedPartitioner sends to just that one."""
    found: dict[int, str] = {}
    trials = count()
    while len(found) < reducers:
        label = f"{next(trials) * 0x9E3779B1 % 2**32:08x}"
        code = 0
        for byte in label.encode():
            code = 31 * code + byte
        found.setdefault(code % 2**31 % reducers, label)
    return [found[reducer] for reducer in range(reducers)]


def _fields(line: bytes) -> list[bytes]:
    fields = line.rstrip(b"\r\n").split(b"\t")
    if len(fields) != 3 or not (fields[1] == _NOTE or _PART.fullmatch(fields[1])):
        raise InputError("This task reads the output of an earlier one, but its input is not that.")
    return fields


def _note(payload: bytes) -> Note:
    try:
        return Note(**json.loads(payload))
    except _DAMAGED as error:
        raise InputError(f"The note of an earlier task is damaged: {error}.") from None
