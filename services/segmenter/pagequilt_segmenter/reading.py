"""Reading one snapshot for a source's pinned components. Runs in a worker process."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

import msgspec
from selectolax.lexbor import LexborNode

from pagequilt.blobs.clips import PackedClip, pack_clip, unpack_clip
from pagequilt.blobs.snapshots import PackedPage
from pagequilt.engine import values
from pagequilt.engine.clipping import origin_of
from pagequilt.engine.content import Change, read_content
from pagequilt.engine.content.clocks import Fetches
from pagequilt.engine.fields import field_sample
from pagequilt.engine.following import (
    Description,
    Follows,
    Found,
    Missing,
    Sample,
    Signature,
    addresses_of,
    description_of,
    follow,
    select_block,
)
from pagequilt.engine.formats import Wanted
from pagequilt.engine.html.page import Page, SelectorError
from pagequilt.engine.obstacles import SIGN_IN_WALL, Obstacle, find_obstacle, is_sent_to_sign_in
from pagequilt.engine.placeholders import is_still_loading
from pagequilt.engine.segmentation import title_of
from pagequilt.records.lessons import Lessons
from pagequilt.records.targets import Problem
from pagequilt.records.tracks import Suggestion
from pagequilt.workers.process import multiply_deadline
from pagequilt_segmenter.changes import next_clip

MAX_EVENT_TEXT = 2000  # characters
MAX_SUGGESTION_TEXT = 300
MAX_PAGE_TITLE = 300
PINS_PER_DEADLINE = 200  # a long list that has wholly changed takes 20 ms
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Task:
    """Find one component: by a selector that its user picked, or else by its signature."""

    component_id: str
    picked: str | None
    is_new_pick: bool
    confirms: bool
    lessons: Lessons
    last_clip: str | None
    last_packed: bytes | None
    last_title: str
    last_origin: str  # empty unless the last clip is on show
    imported: str | None = None  # a signature that stands in for `picked`
    follows: Follows | None = None  # for a pick; None has it inferred
    ignore: str | None = None
    counts_pictures: bool = False
    fetches: Fetches | None = None


@dataclass(frozen=True)
class Seen:
    selector: str
    confidence: float
    reason: str
    title: str | None  # None keeps the last, which is true for as long as the content is
    clip: PackedClip | None  # None keeps the last, since the block's markup is as it was
    origin: str
    sample: str | None
    description: Description
    has_assets: bool = False
    text: str = ""
    change: Change | None = None
    figures: values.Reading | None = None  # those of `clip`
    tells_page: bool = True  # False if any page would have it, a wall too


@dataclass(frozen=True)
class Lost:
    confidence: float
    reason: str
    suggestions: list[Suggestion] = field(default_factory=list)


@dataclass(frozen=True)
class Reading:
    title: str
    problem: Problem | None
    outcomes: dict[str, Seen | Lost]


def read_snapshot(packed: PackedPage, tasks: list[Task], asked_url: str = "") -> Reading:
    followed = [
        (task, signature)
        for task in tasks
        if not task.picked and (signature := task.lessons.signature())
    ]
    page = packed.parse(_wanted(tasks, [signature for _, signature in followed]))
    multiply_deadline(1 + len(tasks) // PINS_PER_DEADLINE)
    heading = page.dom.css_first("head > title")
    title = " ".join(heading.text().split())[:MAX_PAGE_TITLE] if heading else ""
    outcomes = {
        task.component_id: _picked(page, task, task.picked) for task in tasks if task.picked
    }
    answers = follow(page, [signature for _, signature in followed]) if followed else []
    for (task, signature), answer in zip(followed, answers, strict=True):
        outcomes[task.component_id] = (
            _seen(page, task, answer, signature)
            if isinstance(answer, Found)
            else _lost(page, answer)
        )

    problem = None
    is_its_page = any(isinstance(each, Seen) and each.tells_page for each in outcomes.values())
    if asked_url and is_sent_to_sign_in(page, asked_url):
        obstacle: Obstacle | None = SIGN_IN_WALL
    else:
        obstacle = None if is_its_page else find_obstacle(page)
    if obstacle:
        problem = Problem(code=obstacle.code, message=obstacle.message)
        outcomes = dict.fromkeys(outcomes, Lost(0.0, obstacle.message))
    return Reading(title, problem, outcomes)


def _wanted(tasks: list[Task], signatures: list[Signature]) -> list[Wanted]:
    wanted: list[Wanted] = [*addresses_of(signatures)]
    for task in tasks:
        if task.picked and task.imported:
            with suppress(msgspec.DecodeError):
                wanted += addresses_of([msgspec.json.decode(task.imported, type=Signature)])
        elif task.picked:
            wanted.append(task.picked)
    return wanted


def _picked(page: Page, task: Task, selector: str) -> Seen | Lost:
    if task.imported:
        return _recognised(page, task, task.imported)
    try:
        node = select_block(page, selector)
    except SelectorError as error:
        return Lost(0.0, str(error))
    sample = field_sample(page, node, confirmed=task.confirms, follows=task.follows)
    reason = "confirmed by you" if task.confirms else "picked by you"
    return _seen(page, task, Found(node, 1.0, reason, sample))


def _recognised(page: Page, task: Task, imported: str) -> Seen | Lost:
    unusable = Lost(0.0, "Its imported signature cannot be used. Pick it again.")
    try:
        (answer,) = follow(page, [msgspec.json.decode(imported, type=Signature)], learning=False)
    except Exception:  # it came from a file, and must not cost the other components their reading
        return unusable
    candidates = answer.candidates if isinstance(answer, Missing) else ()
    if not (0 <= answer.confidence <= 1 and all(0 <= c.confidence <= 1 for c in candidates)):
        return unusable
    if isinstance(answer, Missing):
        return _lost(page, answer)
    sample = field_sample(page, answer.node, follows=task.follows)
    return _seen(page, task, Found(answer.node, answer.confidence, answer.reason, sample))


def _seen(page: Page, task: Task, found: Found, signature: Signature | None = None) -> Seen | Lost:
    seen = Seen(
        selector=page.selector_of(found.node),
        confidence=found.confidence,
        reason=found.reason,
        title=None,
        clip=None,
        origin=origin_of(page, found.node),
        sample=_encoded(found.sample),
        description=_description(found, signature),
    )
    if seen.origin == task.last_origin and task.last_packed and not task.picked:
        return seen
    is_same_block = task.confirms or not task.is_new_pick
    last_clip = unpack_clip(task.last_packed) if task.last_packed and is_same_block else None
    clip, change = next_clip(
        page,
        found.node,
        task.ignore,
        last_clip,
        counts_pictures=task.counts_pictures,
        fetches=task.fetches,
    )
    packed, needs_title = pack_clip(clip), task.is_new_pick
    if last_clip and packed.name != task.last_clip:
        last = last_clip.content
        if not task.picked and is_still_loading(
            clip.content.text, lambda line: line in last.text.splitlines()
        ):
            return Lost(found.confidence, "the block only says that it is loading")
        if not change and page.sheets.bundle.stand_ins and not task.is_new_pick:
            # Some sheets have not come yet. Keep the old clip, to compare with it when they do.
            return replace(seen, origin="")
        if change and _has_lost_its_title(task.last_title, last.text, clip.content.text):
            needs_title = True
    follows = seen.description.follows if seen.description else None
    return replace(
        seen,
        title=title_of(page, found.node, follows) if needs_title else None,
        clip=packed,
        has_assets=clip.markup.has_assets,
        text=clip.text[:MAX_EVENT_TEXT],
        change=change,
        figures=clip.values,
        tells_page=not (
            change and last_clip and _is_another_page(found.node, last_clip.content.text, clip.text)
        ),
    )


def _is_another_page(node: LexborNode, old: str, new: str) -> bool:
    """Whether a block that frames a whole page has lost most of its words."""
    if node.tag not in ("html", "body", "main"):
        return False
    known = set(_WORD.findall(old))
    return 2 * len(known.intersection(_WORD.findall(new))) < len(known)


def _description(found: Found, signature: Signature | None) -> Description:
    """A pick has a sample, and any other find a signature."""
    if found.sample and found.sample.follows:
        return Description(found.sample.follows, found.sample.words)
    assert signature
    return description_of(signature)


def _has_lost_its_title(title: str, old: str, new: str) -> bool:
    """A title lasts, unless it was the block's own words and they have gone."""
    named = set(_WORD.findall(title[:MAX_EVENT_TEXT]))

    def is_in(text: str) -> bool:
        opening = text[:MAX_EVENT_TEXT]
        return all(word in opening for word in named) and named <= set(_WORD.findall(opening))

    return not title or (not is_in(new) and is_in(old))


def _lost(page: Page, missing: Missing) -> Lost:
    suggestions = [
        Suggestion(
            selector=page.selector_of(candidate.node),
            confidence=candidate.confidence,
            reason=candidate.reason,
            text=_opening_text(page, candidate.node),
        )
        for candidate in missing.candidates
    ]
    return Lost(missing.confidence, missing.reason, suggestions)


def _opening_text(page: Page, node: LexborNode) -> str:
    return read_content(page, node).text[:MAX_SUGGESTION_TEXT]


def _encoded(sample: Sample | None) -> str | None:
    return msgspec.json.encode(sample).decode() if sample else None
