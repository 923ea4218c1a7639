"""Content vectors: the words and image names of a block."""

import re
from collections.abc import Iterable
from typing import Literal

from pagequilt.engine.html.outline import Outline

# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han are written without spaces.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# `\w` leaves out accents and the vowel signs of Indic and South-East Asian scripts.
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u109f\u1780-\u17d3"
_WORD = re.compile(rf"[\w{_MARKS}]+")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")

Vector = frozenset[str]
Kind = Literal["static", "partly changing", "wholly changing"]


def words(text: str) -> list[str]:
    """Lower-case words. In a script without spaces, every two neighbouring characters are one."""
    if not text.isascii():
        text = _UNSPACED_RUN.sub(_spaced_pairs, text)
    return _WORD.findall(text.lower())


def _spaced_pairs(run: re.Match[str]) -> str:
    letters = run[0]
    return f" {' '.join(letters[at : at + 2] for at in range(max(1, len(letters) - 1)))} "


def image_name(attributes: dict[str, str | None]) -> str:
    """The file name of an `<img>`; empty if it has none."""
    source = attributes.get("data-src") or attributes.get("src") or ""
    if source.startswith("data:"):
        return ""
    return source.partition("?")[0].partition("#")[0].rpartition("/")[2]


def content_vector(outline: Outline, index: int) -> Vector:
    """An element's words, and its images' file names prefixed with `img:`."""
    names = (image_name(outline.nodes[image].attributes) for image in outline.tagged("img", index))
    return frozenset([*words(outline.text_of(index)), *(f"img:{name}" for name in names if name)])


def shared_by(vectors: Iterable[Vector]) -> Vector:
    """What all have in common. Over one block's snapshots, that is its constant vector."""
    first, *others = [*vectors] or [Vector()]
    return first.intersection(*others)
