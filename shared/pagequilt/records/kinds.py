"""Every kind of record, for the work that touches all of them: upgrades and restores."""

import importlib
import pkgutil
from functools import cache

from pagequilt import records
from pagequilt.store.port import Record


@cache
def record_kinds() -> dict[str, type[Record]]:
    """By collection."""
    modules = pkgutil.iter_modules(records.__path__, f"{records.__name__}.")
    return {
        kind.collection: kind
        for module in modules
        for kind in vars(importlib.import_module(module.name)).values()
        if isinstance(kind, type) and issubclass(kind, Record) and "collection" in vars(kind)
    }


def untyped(name: str) -> type[Record]:
    """A kind that reads a collection whatever the shape of its documents."""

    class Untyped(Record, extra="allow"):
        collection = name

    return Untyped
