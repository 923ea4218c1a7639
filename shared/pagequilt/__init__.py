"""Find blocks and values of web pages, and keep finding them as the pages change.

The functions of `pagequilt.library` are the public Python API, and can be imported from here.
The other modules are what the services share: records, messages, the two ports and the engine.
"""

from importlib import import_module

__version__ = "0.1.0"

__all__ = [
    *("Block", "Field", "InputError", "Match", "Page", "SelectorError", "Signature"),
    *("dumps", "extract", "extract_each", "follow", "learn", "load", "loads", "parse", "save"),
    "segment",
]


def __getattr__(name: str) -> object:
    """Every service imports this package, and few of them need the engine."""
    if name not in __all__:
        raise AttributeError(f"module 'pagequilt' has no attribute {name!r}")
    return getattr(import_module("pagequilt.library"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
