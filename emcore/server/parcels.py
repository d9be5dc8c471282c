"""Results as bytes, which is how they leave a worker and how the server keeps them.

A parcel's size is known and never grows, whereas a run in use builds arrays many times larger than itself.
"""

import hashlib
import pickle
from types import SimpleNamespace
from typing import Any

from pydantic import BaseModel

from emcore import language


class _Describer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Equal scenarios must give equal bytes, however each was put together."""
        return (str, (value.model_dump_json(),)) if isinstance(value, BaseModel) else NotImplemented


def wrap(value: object) -> bytes:
    return pickle.dumps(value, protocol=5)  # this protocol keeps frozen arrays frozen


def unwrap(parcel: bytes) -> Any:
    """Only for what `wrap` made, never for a user's bytes."""
    return pickle.loads(parcel)


def digest(*values: object) -> str:
    """A name for some values in the present language, which no other values or language have."""
    hashed = hashlib.sha256()
    _Describer(SimpleNamespace(write=hashed.update), protocol=4).dump((language.current(), values))
    return hashed.hexdigest()
