"""changedetection.io's browser steps.

The file does not say which field is for a password, so all that is typed is kept secret. Steps that
plainly type one become a sign-in.
"""

import re

from pydantic import ValidationError

from pagequilt.engine.obstacles import is_sign_in_address
from pagequilt.records.imports import Filter
from pagequilt_composer.imports.filters.syntax import complaint_about
from pagequilt_composer.imports.readers.changedetection_settings import BrowserStep
from pagequilt_composer.imports.readers.step_selectors import element_of, with_text
from pagequilt_composer.imports.watches import NO_TEMPLATES, TEMPLATE, Watch
from pagequilt_composer.sources.step_drafts import MAX_STEPS, StepDraft

_FILL = "Enter text in field"
_PASSWORD = re.compile(r"pass(?!eng|port)|pwd|\bpw\b|kennwort|contrase|senha", re.I)
_SIGN_IN = re.compile(r"log[\W_]?[io]n|sign[\W_]?in|anmeld|connexion", re.I)
# The browser waits until a page has settled, and scrolls to what is loaded late.
_NEEDLESS = re.compile(r"Wait for .*|Scroll down|Choose one|")
# Scripts that only do what a step does. They are read, and not run.
_SCROLLS = re.compile(r"(?:window\.)?scroll(?:To|By)?\([\w\s.,]*\);?")
_CLICKS = re.compile(
    r"""document\.(querySelector|getElementById)\((["'])((?:(?!\2)[^\\])+)\2\)(\??)\.click\(\);?"""
)
_WITHOUT_A_LIKE = {
    "Execute JS": "Nothing in a file is run.",
    "Click X,Y": "The file does not say what was at that place. Record the step again here.",
    "Press Enter": "Here Enter can only follow a typed text. Record a click instead.",
}


def take_steps(watch: Watch, saved: list[BrowserStep]) -> None:
    steps = [each for each in map(_unscripted, saved) if not _NEEDLESS.fullmatch(each.operation)]
    steps = _without_sign_in(watch, steps)
    moves = [place for place, each in enumerate(steps) if each.operation.startswith("Goto ")]
    if moves:
        if any(not each.operation.startswith("Goto ") for each in steps[: moves[-1]]):
            watch.leave("The steps before the last “Goto”", "Steps start at the source's address.")
        watch.url = _address_after(watch, steps)
        steps = steps[moves[-1] + 1 :]
    drafts: list[StepDraft] = []
    for place, step in enumerate(steps):
        if step.operation == "Remove elements":
            watch.ignore += [element_of(step.selector)[0]] if step.selector.strip() else []
        elif step.operation == "Make all child elements visible":
            watch.leave(f"The step “{step.operation}”", "pagequilt follows what a visitor sees.")
        elif why := _add(drafts, step):
            # Later steps would meet another page than the one that they were made for.
            later = " and those after it" * (place + 1 < len(steps))
            watch.leave(f"The step “{step.operation}”{later}", why)
            break
    if watch.settings.get("render") == "always":
        watch.settings["steps"] = drafts
    elif drafts:
        watch.leave("Its browser steps", "The watch did not use a browser, so they never ran.")


def _unscripted(step: BrowserStep) -> BrowserStep:
    script = step.optional_value.strip() if step.operation == "Execute JS" else ""
    if _SCROLLS.fullmatch(script):
        return step.model_copy(update={"operation": "Scroll down"})
    if not (call := _CLICKS.fullmatch(script)):
        return step
    selector = call[3] if call[1] == "querySelector" else f'[id="{call[3]}"]'
    operation = "Click element if exists" if call[4] else "Click element"
    return step.model_copy(
        update={"operation": operation, "selector": selector, "optional_value": ""}
    )


def _is_for_signing_in(url: str) -> bool:
    try:
        return is_sign_in_address(url)
    except ValueError:  # the watch is refused for its address later
        return False


def _address_after(watch: Watch, steps: list[BrowserStep]) -> str:
    last = next((each for each in steps[::-1] if each.operation.startswith("Goto ")), None)
    return last.optional_value if last and last.operation == "Goto URL" else watch.url


def _without_sign_in(watch: Watch, steps: list[BrowserStep]) -> list[BrowserStep]:
    fills = [place for place, each in enumerate(steps) if each.operation == _FILL]
    place = next((at for at in fills if _PASSWORD.search(steps[at].selector)), None)
    if place is None and len(fills) > 1:
        clicks = [each for each in steps if each.operation != _FILL]
        words = [watch.url, *(f"{each.selector} {each.optional_value}" for each in clicks)]
        place = fills[1] if any(map(_SIGN_IN.search, words)) else None
    if place is None:
        return steps
    names = [steps[at].optional_value for at in fills if at < place]
    secrets = [*names[-1:], steps[place].optional_value]
    if len(secrets) == 2 and all(secrets) and not any(map(TEMPLATE.search, secrets)):
        form = _address_after(watch, steps[:place])
        is_elsewhere = form != _address_after(watch, steps)
        account = dict(zip(("username", "password"), secrets, strict=True))
        watch.settings["sign_in"] = account | {"url": form if is_elsewhere else None}
    else:
        watch.leave("The steps that sign in", "Give the source a sign-in in its settings.")
    sends = (at for at in range(place, len(steps)) if steps[at].operation[:5] in ("Click", "Press"))
    sent = next(sends, place)
    if sum(at <= sent for at in fills) > 2:
        watch.leave("Other fields of the sign-in form", "A sign-in has a name and a password.")
    moves = [each for each in steps[:place] if each.operation.startswith("Goto ")]
    if _has_left_its_address(watch, steps, place):
        why = "The file lacks its address. If it is another page than the source's, give it that."
        watch.leave("The page that signing in leads to", why)
    return moves + steps[sent + 1 :]


def _has_left_its_address(watch: Watch, steps: list[BrowserStep], password: int) -> bool:
    """Whether clicks led to the form, and no step says where to go from there."""
    clicks = ("Click element", "Click element containing text")
    return (
        any(each.operation in clicks for each in steps[:password])
        and not any(each.operation.startswith("Goto ") for each in steps[password:])
        and not _is_for_signing_in(_address_after(watch, steps))
    )


def _add(drafts: list[StepDraft], step: BrowserStep) -> str | None:
    """Returns why it cannot be added."""
    operation, text = step.operation, step.optional_value
    element, nth = element_of(step.selector)
    if TEMPLATE.search(step.selector + text):
        return NO_TEMPLATES
    if operation == "Press Enter" and drafts and drafts[-1].do == "fill":
        drafts[-1].enter = True
        return None
    fields: dict[str, object] = {"do": "click", "optional": operation.endswith("if exists")}
    if operation.startswith("Click element containing text"):
        element = with_text(text)
        fields |= {"optional": True, "label": text[:80]}  # there, a missing text is passed over
    elif operation.endswith("heck checkbox"):
        # If the box is as wanted already, the selector matches nothing, and it is not clicked.
        # A box that is named by its number has to be counted among all.
        if not nth:
            element = _in_state(element, is_ticked=operation.startswith("Un"))
            fields["optional"] = True
    elif operation == _FILL:
        fields |= {"do": "fill", "text": text, "secret": bool(text)}
    elif operation in ("Select by label", "<select> by option text"):
        fields |= {"do": "select", "text": text}
    elif not operation.startswith("Click element"):
        return _WITHOUT_A_LIKE.get(operation, "pagequilt has no such step.")
    if len(drafts) == MAX_STEPS:
        return f"A source has at most {MAX_STEPS} steps."
    if complaint_about(element):
        return "Its selector is neither CSS nor XPath. Record the step again here."
    try:
        # The other tool takes the first of several matches.
        fields |= {"selector": element.expression, "nth": nth or 1}
        drafts.append(StepDraft.model_validate(fields))
    except ValidationError:
        return "Its selector or its text is too long."
    return None


def _in_state(box: Filter, *, is_ticked: bool) -> Filter:
    if box.kind == "xpath":
        expression = f"({box.expression})[{'@checked' if is_ticked else 'not(@checked)'}]"
    else:
        expression = box.expression + (":checked" if is_ticked else ":not(:checked)")
    return box.model_copy(update={"expression": expression})
