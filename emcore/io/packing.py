"""Compact forms of large data: many names in one piece of memory, and arrays as bytes that are safe to take back."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
from numpy.typing import ArrayLike, NDArray

from emcore import limits
from emcore.arrays import Ints, frozen


@dataclass(frozen=True, eq=False)
class Names:
    """A sequence of strings without the 60 bytes that Python adds to each.

    >>> names = Names.of(["α", "", "b"])
    >>> len(names), names[2], list(names)
    (3, 'b', ['α', '', 'b'])
    """

    letters: NDArray[np.uint8]  # UTF-8, with a zero byte after each name
    ends: Ints  # where those zero bytes are

    @classmethod
    def of(cls, names: Iterable[str]) -> "Names":
        """These names, packed."""
        return cls.from_letters(np.frombuffer("".join(f"{name}\0" for name in names).encode(), np.uint8))

    @classmethod
    def from_letters(cls, letters: NDArray[np.uint8]) -> "Names":
        """Raises ValueError unless the letters are UTF-8."""
        letters.tobytes().decode()
        return cls(letters, frozen(np.flatnonzero(letters == 0), np.int32))

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, index: int) -> str:
        start = self.ends[index - 1] + 1 if index % len(self) else 0
        return self.letters[start : self.ends[index]].tobytes().decode()

    def __iter__(self) -> Iterator[str]:
        return iter(self.letters.tobytes().decode().split("\0")[:-1])

    @property
    def nbytes(self) -> int:
        return self.letters.nbytes + self.ends.nbytes


def pack(facts: Mapping[str, Any], arrays: Mapping[str, ArrayLike], types: Mapping[str, str]) -> bytes:
    """A line of JSON and then flat arrays, compressed. `types` gives each array's dtype, and their order."""
    flat = [np.asarray(arrays[name], dtype).ravel() for name, dtype in types.items()]
    head = orjson.dumps([facts, [len(array) for array in flat]])
    return zlib.compress(b"".join([head, b"\n", *(array.tobytes() for array in flat)]), level=3)


def unpack(data: bytes, types: Mapping[str, str]) -> tuple[Any, dict[str, NDArray[Any]]]:
    """The inverse of `pack`. Other bytes raise ValueError, TypeError or zlib.error.

    >>> unpack(pack({"a": 1}, {"x": [1, 2]}, {"x": "<f8"}), {"x": "<f8"})
    ({'a': 1}, {'x': array([1., 2.])})
    """
    unpacker = zlib.decompressobj()
    unpacked = unpacker.decompress(data, limits.DECOMPRESSED_BYTES)
    start = unpacked.index(b"\n") + 1
    (facts, sizes), arrays = orjson.loads(unpacked[:start]), {}
    for (name, dtype), size in zip(types.items(), sizes, strict=True):
        arrays[name] = frozen(np.frombuffer(unpacked, dtype, size, start), dtype)
        start += arrays[name].nbytes
    if not unpacker.eof or unpacker.unused_data or start != len(unpacked):
        raise ValueError("The data does not end where it should.")
    return facts, arrays
