"""A cache that all users share, and that is bounded in bytes."""

from collections.abc import Hashable
from contextlib import suppress
from threading import Lock
from typing import Any

from cachetools import LRUCache


class ByteCache:
    """Forgets what was used longest ago once its values take more than `budget` bytes. Safe across threads."""

    def __init__(self, budget: int) -> None:
        self._entries: LRUCache[Hashable, tuple[Any, int]] = LRUCache(budget, getsizeof=lambda entry: entry[1])
        self._lock = Lock()

    def get(self, key: Hashable) -> Any:
        """The value, or None if it is not kept."""
        with self._lock:
            return self._entries.get(key, (None, 0))[0]

    def put(self, key: Hashable, value: object, size: int) -> None:
        """Keep a value of `size` bytes, unless it alone is over the budget."""
        with self._lock, suppress(ValueError):
            self._entries[key] = value, size
