"""The title of a small block, from the name by which it is followed: "Dune: price"."""

from selectolax.lexbor import LexborNode

from pagequilt.engine.following import Follows
from pagequilt.engine.following.describing import meaning_of
from pagequilt.engine.following.names.model import Name
from pagequilt.engine.following.names.subject import front_of
from pagequilt.engine.following.names.wording import has_price, is_figure, is_time
from pagequilt.engine.html.outline import HEADINGS
from pagequilt.engine.html.page import Page
from pagequilt.engine.segmentation.wording import lines_of
from pagequilt.engine.vectors import words

_LONGEST_FACT = 100  # characters
_MOST_ELEMENTS = 40


def fact_title(page: Page, index: int, follows: Follows | None) -> tuple[str, str] | None:
    """Whose it is, if anything's, and what. None for a block that is more than one fact."""
    outline = page.outline
    is_small = (
        0 < outline.text_length(index) <= _LONGEST_FACT
        and outline.ends[index] - index <= _MOST_ELEMENTS
        and not any(outline.count(tag, index) for tag in (*HEADINGS, "ul", "ol", "table", "nav"))
    )
    is_item = outline.tags[index] in ("tr", "li")
    if index <= outline.body or not (is_small or is_item or follows == "place"):
        return None
    lines = [text for _, text in lines_of(outline, index)]
    noun = _noun_of(lines) if is_small else None
    if not (noun or is_item or len(lines) == 1 or follows == "place"):
        return None
    meaning = meaning_of(page, outline.nodes[index], follows)
    if meaning.place:
        return "", meaning.description.words.removeprefix("the ")
    owner, field = _owner_and_field(meaning.name)
    is_unowned = not owner or noun in words(owner)  # "Our price" names no thing
    if is_unowned and noun in ("price", "stock") and (front := front_of(page)).is_product:
        owner = next(iter(front.titles), "")
    if field or (owner and noun):
        return owner, field or noun or ""
    if is_item and owner:
        return "", owner
    if noun:
        for label in meaning.name.labels:
            if label.role == "heading":
                return ("", label.text) if label.adjoins else (label.text, noun)
    return None


def bare_title(page: Page, line: LexborNode) -> tuple[str, str]:
    """The same for a stock line with no element."""
    return _owner_and_field(meaning_of(page, line, None).name)[0], "stock"


def _noun_of(lines: list[str]) -> str | None:
    # These load pydantic, which a command on a plain page does without.
    from pagequilt.engine.content.model import Line
    from pagequilt.engine.values.stock import stock_in

    if lines and (has_price(" ".join(lines[:3])) or has_price("".join(lines[:3]))):
        return "price"
    if len(lines) == 1 and stock_in([Line(lines[0])]):
        return "stock"
    if lines and all(map(is_time, lines)):
        return "time"
    return "figure" if lines and all(map(is_figure, lines)) else None


def _owner_and_field(name: Name) -> tuple[str, str]:
    binding = [label for label in name.labels if label.binds and label.role != "columns"]
    fields = [label.text for label in binding if label.role in ("label", "column")]
    fields += [label.text for label in name.labels if label.role == "own"]
    owners = [label.text for label in binding if label.role in ("item", "heading", "near")]
    owners = [owner for owner in owners if owner not in fields]
    if name.subject and name.is_of_product:
        owners.append(name.subject.name)
    if name.form == "figure" and owners and not fields:
        return "", owners[0]  # "Visitors" says more than "Visitors: figure"
    return next(iter(owners), ""), next(iter(fields), "")
