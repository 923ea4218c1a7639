"""Seeded stories with known answers: a page is watched for a few days, and then changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from selectolax.lexbor import LexborNode

from benchmarks.accuracy import changes
from benchmarks.accuracy.changes import CHANGES, REMOVING, WHOLE_PAGE, Change
from benchmarks.accuracy.markup import Element, publish
from benchmarks.accuracy.sites import KINDS, Site
from benchmarks.accuracy.wording import Writer
from pagequilt.engine.following.history import signature_from
from pagequilt.engine.following.learning import sample_of
from pagequilt.engine.following.signature import Signature
from pagequilt.engine.page import Page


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
) -> list[Case]:
    """A case for each key that was seen on the days before the `last` version of the page."""
    emptied = {each.key for each in last.walk() if each.key in keys and not has_content(each)}
    page, nodes = publish(last, frozenset(keys) - emptied)
    cases = []
    for key in keys:
        seen = [(earlier, at[key]) for earlier, at in days if key in at]
        picked = random.choice([0, len(seen) - 1])
        samples = [sample_of(*each, confirmed=day == picked) for day, each in enumerate(seen)]
        if samples:
            cases.append(Case(signature_from(samples), page, nodes.get(key), notes.get(key, "")))
    return cases


def story(
    root: Element, writer: Writer, blocks: list[Element], plan: list[tuple[Element, Change]]
) -> list[Case]:
    random, keys = writer.random, [block.key for block in blocks]
    pace = random.choice([0.0, 0.15, 0.5, 1.0, 1.0])
    days = [publish(root, frozenset(keys))]
    for _ in range(random.choice([0, 0, 0, 1, 3])):
        writer.pass_a_day(root, pace * random.choice([0.2, 1, 1]))
        if random.random() < 0.3:
            harmless = draw_change(random, (*REMOVING, changes.redesign, changes.rewrite))
            apply_changes(root, [(random.choice(blocks), harmless)], writer)
        days.append(publish(root, frozenset(keys)))
    writer.pass_a_day(root, pace)
    return cases_from(days, root, keys, apply_changes(root, plan, writer), random)


def made_up_story(seed: int, change: Change | None = None, blocks: int = 3) -> list[Case]:
    """On a made-up site. The first case is the block that the change is about."""
    random = Random(seed)
    site = Site(random)
    root = random.choice([*KINDS.values(), KINDS["news"], KINDS["shop"]])(site)
    picked = pick_blocks(list(root.walk()), random, blocks)
    drawn = (
        [change]
        if change
        else [draw_change(random) for _ in range(random.choice([0, 1, 1, 1, 1, 2, 2]))]
    )
    return story(root, site.writer, picked, [(picked[0], each) for each in drawn])


def plan_for(blocks: list[Element], random: Random, share: float) -> list[tuple[Element, Change]]:
    """Changes to a large page: around a share of the blocks, and perhaps to the whole."""
    plan = [(block, draw_change(random, WHOLE_PAGE)) for block in blocks if random.random() < share]
    whole = random.choices([None, *WHOLE_PAGE], [12, 3, 4, 0.4])[0]
    return [*plan, (blocks[0], whole)] if whole and blocks else plan
