"""Seeded stories with known answers: a page is watched for a few days, and then changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from selectolax.lexbor import LexborNode

from benchmarks.accuracy import changes, redesigns
from benchmarks.accuracy.changes import Change
from benchmarks.accuracy.markup import Element, publish
from benchmarks.accuracy.sites import KINDS, Site
from benchmarks.accuracy.wording import Writer
from pagequilt.engine.following.history import signature_from
from pagequilt.engine.following.learning import looks_of
from pagequilt.engine.following.signature import Sample, Signature
from pagequilt.engine.following.survey import is_wordy
from pagequilt.engine.html.page import Page

# How often each is drawn.
CHANGES: dict[Change, float] = {
    changes.banner: 2,
    changes.add_look_alike: 2.5,
    changes.swap: 3.5,
    changes.move: 1,
    changes.wrap: 1.5,
    changes.split: 0.7,
    changes.merge: 0.7,
    redesigns.hash_classes: 1,
    redesigns.restyle: 1.5,
    redesigns.redesign: 1.5,
    changes.resize: 2,
    changes.decorate: 1.2,
    changes.retitle: 0.8,
    changes.rewrite: 2.5,
    changes.delete_neighbour: 1.5,
    changes.delete: 3.5,
    changes.replace: 2.5,
    changes.replace_with_other: 0.5,
    changes.shell: 0.4,
}
WHOLE_PAGE = (redesigns.hash_classes, redesigns.redesign, changes.shell)
REMOVING = (changes.delete, changes.replace, changes.replace_with_other, changes.shell)


# The network is fitted to how blocks look. Stories for the whole matcher sample names too.
Sampler = Callable[..., Sample]


@dataclass(frozen=True)
class Case:
    """A signature, and what it should find on a page."""

    signature: Signature
    page: Page
    expected: LexborNode | None
    note: str = ""


def has_content(block: Element) -> bool:
    return bool(block.texts()) or any(each.tag == "img" for each in block.walk())


def pick_blocks(candidates: Sequence[Element], random: Random, count: int) -> list[Element]:
    """Blocks as people pick them: mostly sections, but also items, values and pictures."""
    sections, items, values = [], [], []
    for each in candidates:
        if each.tag not in ("html", "head", "title", "body") and has_content(each):
            runs = len(each.texts())
            chrome = any(outer.tag in ("nav", "header", "footer") for outer in each.ancestors())
            if runs > 1:
                boxed = each.tag not in ("li", "tr", "a", "p", "thead", "tbody") and not chrome
                (sections if boxed else items).append(each)
            elif not chrome or random.random() < 0.2:
                values += [each] * (3 if each.volatile else 1)
    large = [each for each in sections if len(each.texts()) > 5]
    kinds = [kind for kind in (large, sections, sections, items, values, values) if kind]
    return list(
        dict.fromkeys(random.choice(random.choice(kinds)) for _ in range(count if kinds else 0))
    )


def draw_change(random: Random, but: Sequence[Change] = ()) -> Change:
    allowed = [change for change in CHANGES if change not in but]
    return random.choices(allowed, [CHANGES[change] for change in allowed])[0]


def apply_changes(
    root: Element, plan: Sequence[tuple[Element, Change]], writer: Writer
) -> dict[int, str]:
    """Returns the names of the changes made around each block, by its key."""
    notes: dict[int, str] = {}
    for block, change in plan:
        if root in block.ancestors() and has_content(block):
            change(block, writer)
            notes[block.key] = f"{notes.get(block.key, '')} {change.__name__}".strip()
    return notes


def cases_from(
    days: Sequence[tuple[Page, dict[int, LexborNode]]],
    last: Element,
    keys: Sequence[int],
    notes: dict[int, str],
    random: Random,
    sample: Sampler = looks_of,
) -> list[Case]:
    """A case for each key that was seen on the days before the `last` version of the page."""
    emptied = {each.key for each in last.walk() if each.key in keys and not has_content(each)}
    page, nodes = publish(last, frozenset(keys) - emptied)
    cases = []
    for key in keys:
        seen = [(earlier, at[key]) for earlier, at in days if key in at]
        picked = random.choice([0, len(seen) - 1])
        samples = [sample(*each, confirmed=day == picked) for day, each in enumerate(seen)]
        if samples:
            cases.append(Case(signature_from(samples), page, nodes.get(key), notes.get(key, "")))
    return cases


def story(
    root: Element,
    writer: Writer,
    blocks: list[Element],
    plan: list[tuple[Element, Change]],
    sample: Sampler = looks_of,
) -> list[Case]:
    random, keys = writer.random, [block.key for block in blocks]
    pace = random.choice([0.0, 0.15, 0.5, 1.0, 1.0])
    days = [publish(root, frozenset(keys))]
    for _ in range(random.choice([0, 0, 0, 1, 3])):
        writer.pass_a_day(root, pace * random.choice([0.2, 1, 1]))
        if random.random() < 0.3:
            harmless = draw_change(random, (*REMOVING, redesigns.redesign, changes.rewrite))
            apply_changes(root, [(random.choice(blocks), harmless)], writer)
        days.append(publish(root, frozenset(keys)))
    yesterday = {item: set(item.texts()) for block in blocks for item in _items_around(block)}
    writer.pass_a_day(root, pace)
    notes = apply_changes(root, [step for step in plan if step[1] is changes.rewrite], writer)
    faceless = {
        item: (item.parent, item.twins().index(item))
        for item, texts in yesterday.items()
        if not any(map(is_wordy, texts.intersection(item.texts())))
    }
    notes |= apply_changes(root, [step for step in plan if step[1] is not changes.rewrite], writer)

    # Nothing but its place tells an item that kept none of its text, so if it also leaves that
    # place, no answer could be known to be right.
    def is_lost(item: Element) -> bool:
        parent, place = faceless[item]
        stays = parent is not None and root in parent.ancestors()
        return stays and item.twins()[place : place + 1] != [item]

    lost = {each.key for item in faceless if is_lost(item) for each in item.walk()}
    return cases_from(days, root, [key for key in keys if key not in lost], notes, random, sample)


def _items_around(block: Element) -> list[Element]:
    return [
        each
        for each in [block, *block.ancestors()]
        if len(each.twins()) > 1 and each.tag not in ("td", "dd") and "id" not in each.attributes
    ]


def made_up_story(
    seed: int, change: Change | None = None, blocks: int = 2, sample: Sampler = looks_of
) -> list[Case]:
    """On a made-up site. The changes are about one block; any others are near it."""
    random = Random(seed)
    site = Site(random)
    root = random.choice([*KINDS.values(), KINDS["news"], KINDS["shop"]])(site)
    picked = pick_blocks(list(root.walk()), random, 1)
    near = [*picked[0].walk(), *picked[0].ancestors()][1:] + picked[0].twins()
    picked += [each for each in pick_blocks(near, random, blocks - 1) if each is not picked[0]]
    drawn = (
        [change]
        if change
        else [draw_change(random) for _ in range(random.choice([0, 1, 1, 1, 1, 1, 2, 2, 2, 3]))]
    )
    return story(root, site.writer, picked, [(picked[0], each) for each in drawn], sample)


def plan_for(blocks: list[Element], random: Random, share: float) -> list[tuple[Element, Change]]:
    """Changes to a large page: around a share of the blocks, and perhaps to the whole."""
    plan = [(block, draw_change(random, WHOLE_PAGE)) for block in blocks if random.random() < share]
    whole = random.choices([None, *WHOLE_PAGE], [12, 3, 4, 0.4])[0]
    return [*plan, (blocks[0], whole)] if whole and blocks else plan
