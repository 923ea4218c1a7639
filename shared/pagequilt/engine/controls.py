"""Following the button or field that a step uses.

It is followed like any block, and must also keep its name: to press the wrong thing is worse than
to show it.
"""

import re
from dataclasses import dataclass
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.engine.following import Found, Missing, Signature, follow, learn, sample_of
from pagequilt.engine.following.matching import MIN_CONFIDENCE
from pagequilt.engine.following.names.owners import item_around, other_item_around
from pagequilt.engine.following.spot import spots_of
from pagequilt.engine.html.outline import Outline
from pagequilt.engine.html.page import Page
from pagequilt.errors import InputError
from pagequilt.web.urls import is_web_url, resolve

Action = Literal["click", "fill", "select"]

MAX_NAME = 80  # characters
MAX_MARKS = 16
_FIELDS = ("input", "select", "textarea")
_BUTTON_KINDS = ("submit", "button", "reset", "image")
_NOT_FOR_TEXT = (*_BUTTON_KINDS, "checkbox", "radio", "file", "hidden", "range", "color")
_CLICKABLE = ("a", "button", "summary", "label", "input")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_NOISE = re.compile(r"[\W_]+")


class Control(Struct, frozen=True):
    signature: Signature
    name: str  # what a visitor reads on it, or beside it
    was_unique: bool  # nothing else had that name
    counts: bool  # a number in its name may change, as in "Reviews (12)" but not in "Size 42"
    marks: list[str]  # of its markup, and of no other control; they decide where names cannot
    purpose: str  # where its link leads, or what its form calls it
    item: str = ""  # the title of the card or row that it is in

    def encoded(self) -> str:
        return msgspec.json.encode(self).decode()


@dataclass(frozen=True)
class Unsure:
    reason: str
    is_absent: bool = True  # as opposed to there, but not to be told from another


_AMONG_OTHERS = Unsure("more than one element could be it", is_absent=False)


def decode_control(text: str) -> Control:
    return msgspec.json.decode(text, type=Control)


def pick_control(page: Page, node: LexborNode, action: Action) -> Control:
    """Raises InputError if the action does not suit the element."""
    outline = page.outline
    index = outline.index_of(node)
    if objection := _objection(outline, index, action):
        raise InputError(objection)
    name, others = name_of(outline, index), _alike(outline, index, action)
    others = {each for each in others if not _is_same(outline, each, index)}
    names = [name_of(outline, each) for each in others]
    marks = _marks(outline, index).difference(*(_marks(outline, each) for each in others))
    bare = _key(name, counts=True)
    return Control(
        signature=learn(None, sample_of(page, node, follows="thing")),
        name=name,
        was_unique=bool(name) and _key(name) not in map(_key, names),
        counts=bool(bare) and all(_key(each, counts=True) != bare for each in names),
        purpose=_purpose(page, index),
        marks=sorted(marks)[:MAX_MARKS],
        item=item_around(spots_of(page).at(index)),
    )


def find_control(page: Page, control: Control, action: Action) -> tuple[int, Control] | Unsure:
    """Its place in the outline, and the control with whatever this page has taught."""
    found = _best_fit(page, control, action)
    if isinstance(found, Unsure):
        return found
    if other := other_item_around(spots_of(page).at(found[0]), control.item):
        return Unsure(f"it now belongs to “{other}”, and not to “{control.item}”")
    return found


def _best_fit(page: Page, control: Control, action: Action) -> tuple[int, Control] | Unsure:
    outline, wanted = page.outline, _key(control.name, counts=control.counts)

    def fits(index: int) -> bool:
        name = _key(name_of(outline, index), counts=control.counts)
        is_named = name == wanted or (
            _is_reworded(wanted, name)
            and bool(control.purpose)
            and _purpose(page, index) == control.purpose
        )
        return is_named and is_on_show(outline, index) and not _objection(outline, index, action)

    def likeness(index: int) -> int:
        return len(_marks(outline, index).intersection(control.marks))

    (answer,) = follow(page, [control.signature])
    namesakes = [each for each in _usable(outline, action) if wanted and fits(each)]
    namesakes = [e for e in namesakes if not any(o > e and outline.holds(e, o) for o in namesakes)]
    # Links of one name to one address are as good as each other.
    if action == "click" and {outline.tags[each] for each in namesakes} == {"a"}:
        same = [
            each
            for each in namesakes
            if control.purpose and _purpose(page, each) == control.purpose
        ]
        if same and control.was_unique:
            return same[0], control
    around = _with_wrapped(outline, answer.node, action) if isinstance(answer, Found) else []
    if isinstance(answer, Found) and (index := next(filter(fits, around), None)):
        twins = [each for each in namesakes if not _is_same(outline, each, index)]
        if control.was_unique and any(likeness(each) >= likeness(index) for each in twins):
            return _AMONG_OTHERS
        if not wanted and control.marks and not likeness(index):
            return Unsure("what is in its place has another look")
        learnt = learn(control.signature, answer.sample) if answer.sample else control.signature
        return index, replace(control, signature=learnt)
    if control.was_unique and len(namesakes) > 1:
        return _AMONG_OTHERS
    if control.was_unique and namesakes:
        (only,) = namesakes
        if likeness(only) or _may_be(page, only, answer, action):
            return only, control
    return _doubt(outline, answer, control, bool(namesakes))


def is_on_show(outline: Outline, index: int) -> bool:
    """Sites hide a list or a tick box, and draw their own in its place."""
    is_redrawn = outline.tags[index] == "select" or _kind(outline, index) in ("checkbox", "radio")
    return outline.is_shown(outline.parents[index] if is_redrawn else index)


def name_of(outline: Outline, index: int) -> str:
    attributes, names = outline.attributes[index], []
    if _kind(outline, index) in _BUTTON_KINDS:
        names.append(attributes.get("value"))
    elif outline.tags[index] in _FIELDS:
        names.append(_label_of(outline, index))
    else:
        names.append(outline.text_of(index))
    names += map(attributes.get, ("aria-label", "placeholder", "title", "alt", "name"))
    names += (outline.attributes[each].get("alt") for each in outline.tagged("img", index, limit=1))
    return " ".join(next(filter(None, names), "").split())[:MAX_NAME]


def _label_of(outline: Outline, field: int) -> str:
    id = outline.attributes[field].get("id")
    for label in outline.tagged("label"):
        if outline.holds(label, field) or (id and outline.attributes[label].get("for") == id):
            runs = range(outline.text_starts[label], outline.text_ends[label])
            own = (run for run in runs if not outline.holds(field, outline.text_owners[run]))
            return " ".join(outline.texts[run] for run in own)
    return ""


def _may_be(page: Page, index: int, answer: Found | Missing, action: Action) -> bool:
    """Whether the one thing with the control's name is to be taken for it."""
    if action != "click" or isinstance(answer, Found):
        return True
    # The only "Remove" on the page may be another item's by now, and then the matcher objects.
    outline = page.outline
    return any(_is_same(outline, index, outline.index_of(each.node)) for each in answer.candidates)


def _doubt(
    outline: Outline, answer: Found | Missing, control: Control, has_namesakes: bool
) -> Unsure:
    if isinstance(answer, Missing):
        is_among = sum(each.confidence for each in answer.candidates) >= MIN_CONFIDENCE
        return Unsure(answer.reason, is_absent=not (is_among and has_namesakes))
    index = outline.index_of(answer.node)
    name = name_of(outline, index)
    if not is_on_show(outline, index):
        return Unsure("it is hidden")
    if name == control.name:
        return Unsure("what is in its place is of another kind")
    return Unsure(f"what is in its place says “{name}”", is_absent=not has_namesakes)


def _objection(outline: Outline, index: int, action: Action) -> str | None:
    tag, kind = outline.tags[index], _kind(outline, index)
    if action == "select" and tag != "select":
        return "Only a <select> can be chosen from. For any other list, use clicks."
    if action != "fill":
        return None
    if kind == "password":
        return "A step never types into a password field. Use a sign-in."
    is_editable = outline.attributes[index].get("contenteditable", "false") != "false"
    takes_text = tag == "textarea" or is_editable or (tag == "input" and kind not in _NOT_FOR_TEXT)
    return None if takes_text else "Only a text field can be filled."


def _usable(outline: Outline, action: Action) -> list[int]:
    if action != "click":
        return [index for tag in _FIELDS for index in outline.tagged(tag)]
    return [
        index
        for index, attributes in enumerate(outline.attributes)
        if outline.tags[index] in _CLICKABLE
        or "onclick" in attributes
        or attributes.get("role") in ("button", "tab", "option", "menuitem", "link", "radio")
    ]


def _alike(outline: Outline, index: int, action: Action) -> set[int]:
    """What it could be mistaken for."""
    return {*_usable(outline, action), *outline.tagged(outline.tags[index])}


def _with_wrapped(outline: Outline, node: LexborNode, action: Action) -> list[int]:
    """The matcher does not tell a control from a wrapper that holds nothing else."""
    index = outline.index_of(node)
    inside = [each for each in _usable(outline, action) if outline.holds(index, each)]
    return [*inside, index] if len(inside) == 1 else [index]


def _purpose(page: Page, index: int) -> str:
    attributes = page.outline.attributes[index]
    if page.outline.tags[index] in _FIELDS:
        is_one_of_many = _kind(page.outline, index) in (*_BUTTON_KINDS, "radio", "checkbox")
        return "" if is_one_of_many else attributes.get("name") or ""
    address = resolve(page.base_url, attributes.get("href") or page.url) or ""
    is_elsewhere = address.partition("#")[0] != page.url.partition("#")[0]
    return address if is_web_url(address) and is_elsewhere else ""


def _is_reworded(old: str, new: str) -> bool:
    """As "View history" becomes "History"."""
    fewer, more = sorted((set(old.split()), set(new.split())), key=len)
    return bool(fewer) and fewer <= more


def _marks(outline: Outline, index: int) -> set[str]:
    """The attributes of a control, and of the icon in it."""
    return {
        f"{name}={word[:40]}"
        for attributes in outline.attributes[index : min(outline.ends[index], index + 4)]
        for name, value in attributes.items()
        if name != "style" and not name.startswith("aria-")
        for word in ((value or "").split() if name == "class" else [value or ""])
    }


def _is_same(outline: Outline, one: int, other: int) -> bool:
    if not (outline.holds(one, other) or outline.holds(other, one)):
        return False
    return outline.tags[max(one, other)] in _FIELDS or (
        outline.text_length(one) == outline.text_length(other)
    )


def _kind(outline: Outline, index: int) -> str:
    is_input = outline.tags[index] == "input"
    return (outline.attributes[index].get("type") or "text").lower() if is_input else ""


def _key(name: str, *, counts: bool = False) -> str:
    words = _NOISE.sub(" ", _NUMBER.sub("", name) if counts else name).casefold().strip()
    # "+" and "×" are names too.
    return words or ("" if counts else name)
