"""Line two sequences up, in near-linear time."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher

Pair = tuple[int, int]
_MOST_CELLS = 40_000  # the largest stretch without a landmark that gets a quadratic search


def align(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """Places of equal elements, rising in both. Elements that occur once are the landmarks."""
    pairs: list[Pair] = []
    left = right = 0
    for landmark in [*_rising(unique_pairs(old, new)), (len(old), len(new))]:
        if left < landmark[0] and right < landmark[1]:
            between = _align_stretch(old[left : landmark[0]], new[right : landmark[1]])
            pairs += [(left + here, right + there) for here, there in between]
        pairs.append(landmark)
        left, right = landmark[0] + 1, landmark[1] + 1
    return pairs[:-1]


def unique_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """Places of the elements that each side has exactly once, in the old order."""
    if old == new and len(set(old)) == len(old):  # as the keys of a long table mostly are
        return [*enumerate(range(len(old)))]
    in_old, in_new = Counter(old), Counter(new)
    places = {element: place for place, element in enumerate(new)}
    return [
        (place, places[element])
        for place, element in enumerate(old)
        if in_old[element] == 1 == in_new[element]
    ]


def stretches(pairs: Sequence[Pair], end: Pair) -> Iterator[tuple[range, range]]:
    """What lies between the pairs, on each side."""
    left = right = 0
    for here, there in [*pairs, end]:
        if left < here or right < there:
            yield range(left, here), range(right, there)
        left, right = here + 1, there + 1


def common_ends(old: Sequence[Hashable], new: Sequence[Hashable]) -> tuple[int, int]:
    """How many elements both start with, and how many of the rest both end with."""
    head = _common_start(old, new)
    return head, _common_start(old[head:][::-1], new[head:][::-1])


def _common_start(old: Sequence[Hashable], new: Sequence[Hashable]) -> int:
    unequal = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(unequal, min(len(old), len(new)))


def _align_stretch(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    head, tail = common_ends(old, new)
    pairs = [(at, at) for at in range(head)]
    left, right = old[head : len(old) - tail], new[head : len(new) - tail]
    if 1 < len(left) * len(right) <= _MOST_CELLS:
        for here, there, size in SequenceMatcher(None, left, right, False).get_matching_blocks():
            pairs += [(head + here + at, head + there + at) for at in range(size)]
    return pairs + [(len(old) - at, len(new) - at) for at in range(tail, 0, -1)]


def _rising(pairs: list[Pair]) -> list[Pair]:
    """The longest increasing subsequence of the pairs, by their second places."""
    tops: list[int] = []
    last_of_length: list[int] = []
    previous = []
    for index, (_, place) in enumerate(pairs):
        length = bisect_left(tops, place)
        tops[length : length + 1] = [place]
        last_of_length[length : length + 1] = [index]
        previous.append(last_of_length[length - 1] if length else -1)
    chosen = []
    index = last_of_length[-1] if pairs else -1
    while index >= 0:
        chosen.append(pairs[index])
        index = previous[index]
    return chosen[::-1]
