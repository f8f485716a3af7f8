"""Reads AFL++'s log of comparisons, in the layout of each of its versions."""

import ctypes
import struct
from dataclasses import dataclass

KEYS, ROW_ENTRIES = 1 << 16, 32
NOT_EQUAL, EQUAL, GREATER, LESS = 0, 1, 2, 4


@dataclass(frozen=True)
class Layout:
    """The formats, as for `struct`, of a header and of both kinds of entry."""

    size: int
    header: str
    integers: str
    strings: str


LAYOUTS = {
    "4.04c": Layout(67_633_152, "<Q", "<QQ16x", "<31sB31sB"),
    "4.21c": Layout(88_211_456, "<H", "<QQ26x", "<32sB32sB"),
    "4.40c": Layout(151_126_016, "<H", "<Q24xQ32x", "<32s32sBB6x"),
    "5.02c": Layout(151_519_232, "<H", "<Q24xQ32x", "<32s32sBB6x"),
}


@dataclass(frozen=True)
class Integers:
    first: int
    second: int
    size: int
    relation: int


@dataclass(frozen=True)
class Strings:
    """A C string ends in its terminator, unless it is too long."""

    first: bytes
    second: bytes
    is_text: bool = False


Log = dict[int, list[Integers | Strings]]


def clear(layout: Layout, address: int) -> None:
    ctypes.memset(address, 0, KEYS * struct.calcsize(layout.header))


def read(layout: Layout, address: int) -> Log:
    """The entries of each key that has any."""
    headers = ctypes.string_at(address, KEYS * struct.calcsize(layout.header))
    row_size = ROW_ENTRIES * struct.calcsize(layout.integers)
    return {
        key: _read_row(
            layout, header, ctypes.string_at(address + len(headers) + key * row_size, row_size)
        )
        for key, (header,) in enumerate(struct.iter_unpack(layout.header, headers))
        if header
    }


def _read_row(layout: Layout, header: int, row: bytes) -> list[Integers | Strings]:
    if layout.header == "<Q":
        hits, shape, relation = header & 0xFFFFFF, header >> 48 & 31, header >> 55 & 15
        is_string = {1: False, 2: True}[header >> 53 & 3]
    else:
        hits, shape, relation = header & 63, header >> 6 & 31, header >> 12
        is_string = bool(header >> 11 & 1)
    entry = struct.Struct(layout.strings if is_string else layout.integers)
    entries = [entry.unpack_from(row, slot * entry.size) for slot in range(hits)]
    if not is_string:
        return [Integers(first, second, shape + 1, relation) for first, second in entries]
    found: list[Integers | Strings] = []
    for fields in entries:
        first, second = (field[: shape + 1] for field in fields if isinstance(field, bytes))
        lengths = [field for field in fields if isinstance(field, int)]
        found.append(
            Strings(first[: lengths[0] & 127], second[: lengths[1] & 127], lengths[0] > 127)
        )
    return found
