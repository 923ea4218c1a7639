"""changedetection.io's browser steps.

The file does not say which field is for a password, so all that is typed is kept secret. Steps that
plainly type one become a sign-in.
"""

import json
import re

from pydantic import ValidationError

from pagequilt.engine.html.selectors import as_css
from pagequilt.engine.obstacles import is_sign_in_address
from pagequilt.records.imports import Filter
from pagequilt_composer.imports.filters.syntax import complaint_about, css_of
from pagequilt_composer.imports.readers.changedetection_settings import BrowserStep
from pagequilt_composer.imports.watches import NO_TEMPLATES, TEMPLATE, Watch
from pagequilt_composer.sources.step_drafts import MAX_STEPS, StepDraft

_FILL = "Enter text in field"
_PASSWORD = re.compile(r"pass(?!eng|port)|pwd|\bpw\b|kennwort|contrase|senha", re.I)
_SIGN_IN = re.compile(r"log[\W_]?[io]n|sign[\W_]?in|anmeld|connexion", re.I)
# The browser waits until a page has settled, and scrolls to what is loaded late.
_NEEDLESS = re.compile(r"Wait for .*|Scroll down|Choose one|")
# Playwright's ways, in which the tool's recorder and its users write selectors.
_NTH = re.compile(r"(.*?)\s*>>\s*nth=(\d{1,4})", re.S)
_BY_TEXT = re.compile(r"""text=(["']?)(.+)\1""")
_WITHOUT_EFFECT_ON_OTHERS = ("Remove elements", "Make all child elements visible")


def take_steps(watch: Watch, saved: list[BrowserStep]) -> None:
    steps = [each for each in saved if not _NEEDLESS.fullmatch(each.operation)]
    steps = _without_sign_in(watch, steps)
    moves = [place for place, each in enumerate(steps) if each.operation.startswith("Goto ")]
    if moves:
        if any(not each.operation.startswith("Goto ") for each in steps[: moves[-1]]):
            watch.leave("The steps before the last “Goto”", "Steps start at the source's address.")
        watch.url = _address_after(watch, steps)
        steps = steps[moves[-1] + 1 :]
    if "sign_in" in watch.settings and _is_for_signing_in(watch.url):
        watch.leave(
            "The page that signing in leads to",
            "The file lacks its address. Unless the site leads there by itself, "
            "give the source that address.",
        )
    drafts: list[StepDraft] = []
    for place, step in enumerate(steps):
        if step.operation in _WITHOUT_EFFECT_ON_OTHERS:
            watch.leave(f"The step “{step.operation}”", "pagequilt does not alter a page.")
        elif why := _add(drafts, step):
            # Later steps would meet another page than the one that they were made for.
            later = " and those after it" * (place + 1 < len(steps))
            watch.leave(f"The step “{step.operation}”{later}", why)
            break
    if watch.settings.get("render") == "always":
        watch.settings["steps"] = drafts
    elif drafts:
        watch.leave("Its browser steps", "The watch did not use a browser, so they never ran.")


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
    return moves + steps[sent + 1 :]


def _with_text(text: str) -> str:
    words = json.dumps(text.strip(), ensure_ascii=False)
    return f"body :not(script, style, noscript):lexbor-contains({words} i)"


def _element_of(written: str) -> tuple[str, int | None]:
    """As CSS, and which of its matches it names, if it says so."""
    selector, nth = written.strip(), None
    if numbered := _NTH.fullmatch(selector):
        selector, nth = numbered[1], int(numbered[2]) + 1
    if by_text := _BY_TEXT.fullmatch(selector):
        return _with_text(by_text[2]), nth
    selector = as_css(selector.removeprefix("xpath=").removeprefix("css="))
    return css_of(selector.replace(":has-text(", ":contains(")), nth


def _add(drafts: list[StepDraft], step: BrowserStep) -> str | None:
    """Returns why it cannot be added."""
    operation, text = step.operation, step.optional_value
    selector, nth = _element_of(step.selector)
    if TEMPLATE.search(step.selector + text):
        return NO_TEMPLATES
    if operation == "Press Enter" and drafts and drafts[-1].do == "fill":
        drafts[-1].enter = True
        return None
    fields: dict[str, object] = {"do": "click", "optional": operation.endswith("if exists")}
    if operation.startswith("Click element containing text"):
        selector = _with_text(text)
        fields |= {"optional": True, "label": text[:80]}  # there, a missing text is passed over
    elif operation.endswith("heck checkbox"):
        # If the box is as wanted already, the selector matches nothing, and it is not clicked.
        # A box that is named by its number has to be counted among all.
        state = ":checked" if operation.startswith("Un") else ":not(:checked)"
        selector, fields["optional"] = (selector, False) if nth else (selector + state, True)
    elif operation == _FILL:
        fields |= {"do": "fill", "text": text, "secret": bool(text)}
    elif operation in ("Select by label", "<select> by option text"):
        fields |= {"do": "select", "text": text}
    elif not operation.startswith("Click element"):
        is_script = operation == "Execute JS"
        return "Nothing in a file is run." if is_script else "pagequilt has no such step."
    if len(drafts) == MAX_STEPS:
        return f"A source has at most {MAX_STEPS} steps."
    if complaint_about(Filter(kind="css", expression=selector)):
        return "Its selector is not CSS, or a plain XPath. Record the step again here."
    try:
        # The other tool takes the first of several matches.
        drafts.append(StepDraft.model_validate(fields | {"selector": selector, "nth": nth or 1}))
    except ValidationError:
        return "Its selector or its text is too long."
    return None
