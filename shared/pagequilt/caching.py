"""A cache for results of any size, where `lru_cache` could only count them."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

_ENTRY_BYTES = 300


class SizedCache(Generic[K, V]):
    """Remembers what `make` gave for the keys that were used last."""

    def __init__(self, make: Callable[[K], V], size_of: Callable[[K], int], most: int) -> None:
        """Sizes are in bytes. The last result is kept however large, as it is likely in use."""
        self._make = make
        self._size_of = size_of
        self._room = most
        self._kept: OrderedDict[K, V] = OrderedDict()
        self._lock = Lock()  # a program may call `extract` from several threads

    def __call__(self, key: K) -> V:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
            value = self._kept[key] = self._make(key)
            self._room -= self._size_of(key) + _ENTRY_BYTES
            while self._room < 0 and len(self._kept) > 1:
                self._room += self._size_of(self._kept.popitem(last=False)[0]) + _ENTRY_BYTES
            return value
