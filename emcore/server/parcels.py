"""Results as bytes, which is how they leave a worker and how the server keeps them.

A parcel's size is known and never grows, whereas a run in use builds arrays many times larger than itself.
"""

import hashlib
import io
import pickle
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from pydantic import BaseModel

from emcore.arrays import Ints
from emcore.motif import Sequences, Windows


class _UnbuiltWindows(Windows):
    """Windows that know how many they are, and build their arrays only when one is read.

    A page needs no more than that, and the arrays of 10,000 × 500 letters take 180 MB.
    """

    _width: int
    _count: int

    def __init__(self, sequences: Sequences, width: int, both_strands: bool, count: int, first: Ints) -> None:
        vars(self).update(sequences=sequences, _width=width, both_strands=both_strands, _count=count, first=first)

    @property
    def width(self) -> int:
        return self._width

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _built(self) -> Windows:
        return Windows.of(self.sequences, self.width, self.both_strands)

    def __getattr__(self, name: str) -> Ints:
        if name not in ("codes", "sequence", "start", "reverse"):
            raise AttributeError(name)
        return getattr(self._built, name)


class _Wrapper(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Windows):
            return _UnbuiltWindows, (value.sequences, value.width, value.both_strands, len(value), value.first)
        return NotImplemented


class _Describer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Equal scenarios must give equal bytes, however each was put together."""
        return (str, (value.model_dump_json(),)) if isinstance(value, BaseModel) else NotImplemented


def wrap(value: object) -> bytes:
    parcel = io.BytesIO()
    _Wrapper(parcel, protocol=5).dump(value)  # this protocol keeps frozen arrays frozen
    return parcel.getvalue()


def unwrap(parcel: bytes) -> Any:
    """Only for what `wrap` made, never for a user's bytes."""
    return pickle.loads(parcel)


def digest(*values: object) -> str:
    """A name for some values, which no other values have."""
    hashed = hashlib.sha256()
    _Describer(SimpleNamespace(write=hashed.update), protocol=4).dump(values)
    return hashed.hexdigest()
