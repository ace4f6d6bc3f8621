"""Feeds atheris's bytes to the decoders of shuffled blocks. They may raise only `BasketryError`."""

import base64
import sys
import zlib
from contextlib import suppress

import atheris
import numpy as np
import pyarrow as pa
from instrument import instrument_modules

from basketry import BasketryError
from basketry.engines.hadoop import records
from basketry.engines.spark import wire

instrument_modules(records.__name__, wire.__name__)

BLOCK = (np.arange(5), np.ones(3, np.uint8), np.zeros(2))


def from_spark(data: bytes) -> None:
    list(wire.blocks_in([pa.record_batch({"data": pa.array([data[:9], data[9:]], pa.binary())})]))


def from_hadoop(data: bytes) -> None:
    list(records.read_blocks(data.split(b"\n")))


def past_the_checksum(body: bytes) -> None:
    records.unpack(base64.b64encode(zlib.crc32(body).to_bytes(4, "little") + body))


def past_the_compression(raw: bytes) -> None:
    past_the_checksum(len(raw).to_bytes(8, "little") + pa.compress(raw, "zstd", asbytes=True))


# Each with a right input, which the fuzzer's bytes are laid over.
DECODERS = [
    (from_spark, wire.frame(BLOCK)),
    (
        from_hadoop,
        b'0\tpart-0-0-0\t%b\n0\tnote\t{"job":1,"phase":"","task":0}' % records.pack(BLOCK),
    ),
    (past_the_checksum, base64.b64decode(records.pack(BLOCK))[4:]),
    (past_the_compression, b'[["<i8", [1, 2]], ["|u1", []]]\n' + bytes(17)),
]


def decode(data: bytes) -> None:
    if len(data) >= 3:
        decoder, right = DECODERS[data[0] % len(DECODERS)]
        with suppress(BasketryError):
            decoder(right[: data[1]] + data[3:] + right[data[1] + data[2] :])


atheris.Setup(sys.argv, decode)
atheris.Fuzz()
