"""What a part says, without its figures: "12 views" and "1,300 views" are both "# views"."""

import re
from collections.abc import Collection, Iterator

from selectolax.lexbor import LexborNode

from pagequilt.engine.content.ages import AGE, without_ages

LONGEST = 80  # characters
_FIGURE = re.compile(rf"\d+(?:[.,:]\d+)*(?:[km]\b)?|{AGE}")
_TOKEN = re.compile(r"[^\W\d_]+|\S")
_WORD = re.compile(r"[^\W\d_]{2,}")


def wording(text: str) -> str:
    return " ".join(_TOKEN.findall(_FIGURE.sub("#", without_ages(text)[0].lower())))


def text_of(node: LexborNode) -> str:
    return " ".join(node.text(separator=" ").split())[:LONGEST]


def wording_of(node: LexborNode) -> str:
    return wording(text_of(node))


def worded_in(block: LexborNode, wordings: Collection[str]) -> Iterator[LexborNode]:
    """The innermost elements that say one of these. A bare figure tells nothing."""
    cues = {max(words, key=len) for each in wordings if (words := _WORD.findall(each))}
    for run in block.traverse(include_text=True) if cues else ():
        text = (run.text_content or "").lower()
        node = run.parent if any(cue in text for cue in cues) else None
        for _ in range(2):  # the figure and its word may each have an element
            if node is None or node.mem_id == block.mem_id:
                break
            if wording_of(node) in wordings:
                yield node
                break
            node = node.parent


def could_follow(wordings: Collection[str], new: str) -> bool:
    """Not if other words stand where there was always a figure, as "Sold out" for "12 views"."""
    if "#" in new or not _WORD.search(new) or not all("#" in each for each in wordings):
        return True
    stems = {word[:4] for each in wordings for word in _WORD.findall(each)}
    return any(word[:4] in stems for word in _WORD.findall(new))
