"""Results as bytes, which is how they leave a worker and how the server keeps them.

A parcel's size is known and never grows, whereas a run in use builds arrays many times larger than itself.
"""

import hashlib
import pickle
from collections.abc import Callable, Iterable, Iterator
from types import SimpleNamespace
from typing import Any

from pydantic import BaseModel

from emcore import language
from emcore.progress import Progress


class _Describer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Equal scenarios must give equal bytes, however each was put together."""
        return (str, (value.model_dump_json(),)) if isinstance(value, BaseModel) else NotImplemented


def wrap(value: object) -> bytes:
    return pickle.dumps(value, protocol=5)  # this protocol keeps frozen arrays frozen


def unwrap(parcel: bytes) -> Any:
    """Only for what `wrap` made, never for a user's bytes."""
    return pickle.loads(parcel)


def one_by_one(function: Callable[..., Iterable[object]], *args: object, progress: Progress) -> Iterator[object]:
    """A job whose several results each get a parcel, so that one can be unwrapped without the others."""
    yield from function(*args, progress)


def digest(*values: object) -> str:
    """A name for some values in the present language, which no other values or language have."""
    hashed = hashlib.sha256()
    # With a callback, arrays are hashed where they lie and not copied first.
    describer = _Describer(
        SimpleNamespace(write=hashed.update), 5, buffer_callback=lambda one: hashed.update(one.raw())
    )
    describer.dump((language.current(), values))
    return hashed.hexdigest()
