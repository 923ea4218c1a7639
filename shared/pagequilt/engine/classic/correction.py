"""Finding the page index's components in a later snapshot."""

from dataclasses import dataclass
from itertools import groupby

from pagequilt.engine.classic.containers import ContainerTree
from pagequilt.engine.classic.selection import LOWER, UPPER, select
from pagequilt.engine.classic.training import (
    Entry,
    PageIndex,
    holders_of,
    node_at,
    shape_of,
    size_of,
)
from pagequilt.engine.html.tree import IndexNode
from pagequilt.engine.vectors import content_vector

_RETRIES = 3
_MAY_LACK = 0.2  # the share of its identifier vector that a component can lose and still match


@dataclass(frozen=True)
class Match:
    node: IndexNode
    reason: str


def update(index: PageIndex, tree: ContainerTree) -> dict[int, Match]:
    """Matches by the number of their entry. An entry without one is lost."""
    entries, components = index.entries, select(tree)
    same_ids = [node.id for node in components] == [entry.id for entry in entries]
    if same_ids or (len(components) != len(entries) and shape_of(tree) == index.shape):
        nodes = (node_at(tree, entry.id) for entry in entries)
        return {n: Match(node, "same id in the index tree") for n, node in enumerate(nodes) if node}

    upper = UPPER
    for _ in range(_RETRIES):
        if len(components) == len(entries):
            break
        upper = upper + 1 if len(components) > len(entries) else (upper + LOWER) / 2
        components = select(tree, upper)

    signed = _by_signature(entries, components, tree)
    if len(components) == len(entries):
        rest, reason = _by_order(len(entries), signed), "same place in the order of components"
    else:
        sizes = [size_of(tree, node) for node in components]
        rest, reason = _by_size(entries, sizes, signed), "closest size between the same neighbours"
    return {
        **{entry: Match(components[at], "same signature") for entry, at in signed.items()},
        **{entry: Match(components[at], reason) for entry, at in rest.items()},
    }


def _by_signature(
    entries: list[Entry], components: list[IndexNode], tree: ContainerTree
) -> dict[int, int]:
    vectors = [content_vector(tree.outline, node.index) for node in components]
    holders = holders_of(vectors)
    pairs = []
    for number, entry in enumerate(entries):
        spare = int(_MAY_LACK * len(entry.identifier))
        # A component that lacks at most `spare` of the words has one of any `spare + 1`.
        rarest = sorted((holders[word] for word in entry.identifier), key=len)[: spare + 1]
        for at in set().union(*rarest):
            if (lacking := len(entry.identifier - vectors[at])) <= spare:
                pairs.append((lacking / len(entry.identifier), len(vectors[at]), number, at))
    matched: dict[int, int] = {}
    taken = set()
    for *_, number, at in sorted(pairs):
        if number not in matched and at not in taken:
            matched[number] = at
            taken.add(at)
    return matched


def _by_order(count: int, signed: dict[int, int]) -> dict[int, int]:
    numbers = set(range(count))
    left, free = sorted(numbers - set(signed)), sorted(numbers - set(signed.values()))
    return dict(zip(left, free, strict=True))


def _by_size(entries: list[Entry], sizes: list[float], signed: dict[int, int]) -> dict[int, int]:
    """Pair each run of unmatched entries with the components between its matched neighbours."""
    matched: dict[int, int] = {}
    taken = set(signed.values())
    for is_signed, group in groupby(range(len(entries)), key=signed.__contains__):
        if is_signed:
            continue
        run = list(group)
        between = range(signed.get(run[0] - 1, -1) + 1, signed.get(run[-1] + 1, len(sizes)))
        free = [at for at in between if at not in taken]
        wanted, offered = [entries[n].size for n in run], [sizes[at] for at in free]
        if len(run) <= len(free):
            pairs = list(enumerate(_closest_in_order(wanted, offered)))
        else:
            pairs = [(old, new) for new, old in enumerate(_closest_in_order(offered, wanted))]
        matched |= {run[old]: free[new] for old, new in pairs}
        taken.update(free[new] for _, new in pairs)
    return matched


def _closest_in_order(fewer: list[float], more: list[float]) -> list[int]:
    """Match each of `fewer` to the closest of `more`, in order, leaving room for the rest."""
    places = [-1]
    for number, size in enumerate(fewer):
        room = range(places[-1] + 1, len(more) - len(fewer) + number + 1)
        places.append(min((abs(more[at] - size), at) for at in room)[1])
    return places[1:]
