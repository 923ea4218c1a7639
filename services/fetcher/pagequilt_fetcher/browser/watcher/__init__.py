"""The script that runs in every frame before the page's own.

It learns when the page has finished changing, scrolls as a visitor would, and writes down what a
snapshot of the DOM would miss.
"""

from functools import cache
from importlib.resources import files

# They share one scope. As it loads, a part may use only what those before it declare.
_PARTS = (
    "builtins",
    "drawing",
    "timers",
    "changes",
    "charts",
    "listeners",
    "scrolling",
    "report",
    "commands",
)


@cache
def watcher_script() -> str:
    """In a function, so that the page sees none of its names."""
    parts = (files(__package__).joinpath(f"{name}.js").read_text("utf-8") for name in _PARTS)
    return "(() => {\n" + "".join(parts) + "})();"
