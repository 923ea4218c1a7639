"""Whether one text is another with its slips corrected."""

import re
import unicodedata

from pagequilt.engine.content.aligning import common_ends

_WORD = re.compile(r"\w+")
_SHORTEST_WORD = 5  # in a shorter one, another letter makes another word: Iran, Iraq
_SHORTEST_SENTENCE = 6  # words; in fewer, one more makes another name
_FIRST_SYLLABLE = "\u2e80"  # from here on, a character is a syllable or a word


def words_of(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return _WORD.findall("".join([each for each in letters if not unicodedata.combining(each)]))


def is_correction(old: list[str], new: list[str]) -> bool:
    """Of two lists of words. Another number is never a correction."""
    if not (old and new) or _numbers(old) != _numbers(new):
        return False
    if "".join(old) == "".join(new):
        return True
    if len(old) == len(new):
        return all(was == now or _is_slip(was, now) for was, now in zip(old, new, strict=True))
    shorter, longer = sorted((len(old), len(new)))
    return longer - 1 == shorter == sum(common_ends(old, new)) >= _SHORTEST_SENTENCE


def _numbers(words: list[str]) -> list[str]:
    return [word for word in words if not word.isalpha()]


def _is_slip(old: str, new: str) -> bool:
    """One letter more, less or wrong, or two that changed places."""
    head, tail = common_ends(old, new)
    was, now = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(was + now) >= _FIRST_SYLLABLE:
        return False
    if len(was) == 2 and was == now[::-1]:
        return len(old) > 2
    return len(was) <= 1 and len(now) <= 1 and max(len(old), len(new)) >= _SHORTEST_WORD
