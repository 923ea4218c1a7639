"""What a visitor reads in a spot, and a label as it stands on a page."""

from typing import NamedTuple

from pagequilt.engine.following.names.model import Form, Role
from pagequilt.engine.following.names.wording import (
    MAX_LABEL,
    can_name,
    has_words,
    is_figure,
    is_price,
    is_time,
)
from pagequilt.engine.following.spot import Spot, read_once
from pagequilt.engine.html.outline import HEADINGS

MAX_VALUE_RUNS = 4  # "$", "19", ".99", "a month"


class Sighting(NamedTuple):
    """A label as it stands on a page."""

    role: Role
    text: str
    run: int
    rivals: tuple[str, ...] = ()
    item: Spot | None = None  # that it is the title of
    adjoins: bool = False
    above: tuple[int, ...] = ()  # the runs of headers that span its own

    def link(self, spot: Spot) -> str:
        outline = spot.outline
        owner = outline.text_owners[self.run]
        around = (owner, outline.parents[owner], outline.parents[max(0, outline.parents[owner])])
        return next((spot.survey.links[a] for a in around if a in spot.survey.links), "")[-200:]


@read_once
def text_of(spot: Spot) -> str:
    """The start of what a visitor reads in it."""
    runs = filter(spot.survey.is_shown, spot.runs[: 3 * MAX_VALUE_RUNS])
    return " ".join(spot.outline.texts[run] for run in runs).strip("\u200b\ufeff ")[:MAX_LABEL]


@read_once
def form_of(spot: Spot) -> Form:
    if len(spot.runs) > MAX_VALUE_RUNS or not spot.runs:
        return "block"
    text = text_of(spot) or spot.outline.text_of(spot.top)
    if is_price(text) and not (len(spot.runs) > 1 and can_name(spot.outline.texts[spot.runs[0]])):
        return "price"
    texts = spot.outline.texts[spot.runs.start : spot.runs.stop]
    if is_figure(text) and not any(len(each) > 4 and can_name(each) for each in texts):
        return "figure"
    return "words" if len(spot.runs) == 1 else "block"


def can_be_label(spot: Spot, run: int) -> bool:
    text = spot.outline.texts[run]
    is_fit = can_name(text) or is_time(text) or (form_of(spot) == "figure" and has_words(text))
    return is_fit and spot.survey.is_shown(run)


def phrase_at(spot: Spot, run: int, without: range = range(0)) -> str:
    """A run's text, or all of the short heading or link that it is part of."""
    outline = spot.outline
    runs, index = range(run, run + 1), outline.text_owners[run]
    for _ in range(3):
        whole = range(outline.text_starts[index], outline.text_ends[index])
        tag = outline.tags[index]
        if len(whole) > MAX_VALUE_RUNS or tag in ("td", "th", "li", "div", "p"):
            break
        if tag in HEADINGS or (tag == "a" and index == outline.text_owners[run]):
            runs = whole
        index = max(0, outline.parents[index])
    shown = (each for each in runs if each not in without and spot.survey.is_shown(each))
    text = " ".join(outline.texts[each] for each in shown).strip("\u200b\ufeff ")
    return text.partition(" [ ")[0][:MAX_LABEL]  # a wiki's heading ends in its "[edit]" link
