"""Holding a watch to the rules of a source. A setting that breaks one is left out, by name."""

import re
from base64 import b64encode
from urllib.parse import unquote

from pydantic import TypeAdapter, ValidationError

from pagequilt.errors import InputError
from pagequilt.ids import digest
from pagequilt.plurals import counted
from pagequilt.records.imports import Filter
from pagequilt.web.urls import read_typed_url
from pagequilt_composer.http.bodies import MAX_SELECTOR, MAX_TITLE
from pagequilt_composer.imports.filters.syntax import complaint_about
from pagequilt_composer.imports.watches import MAX_SETTINGS, NO_TEMPLATES, TEMPLATE, Watch
from pagequilt_composer.imports.wording import filter_in_words, interval_in_words
from pagequilt_composer.sources.drafts import YEAR, Cookies, Headers, SourceDraft

_ACCOUNT = re.compile(r"(?<=://)([^/?#\s]*)@")
_HEADERS: TypeAdapter[dict[str, str]] = TypeAdapter(Headers)
_COOKIES: TypeAdapter[str | dict[str, str]] = TypeAdapter(Cookies)


def check_watch(watch: Watch) -> None:
    """Afterwards it has a `draft` or a `refusal`, and its `url` holds no password."""
    watch.title = _line(watch.title)
    watch.tags = list(dict.fromkeys(filter(None, map(_line, watch.tags))))
    if account := _ACCOUNT.search(watch.url):
        watch.url = _ACCOUNT.sub("", watch.url, count=1)
        pair = unquote(account[1] if ":" in account[1] else f"{account[1]}:")
        watch.headers["Authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
    try:
        if not watch.refusal:
            watch.draft = _draft(watch)
            watch.url = watch.draft.url
    except InputError as error:
        watch.refusal = str(error)
    except ValidationError as error:
        watch.refusal = complaint_in(error)
    if watch.refusal:
        watch.url, watch.left, watch.came = _line(watch.url), [], []
    picks = [
        [(each.kind, each.expression, each.skip, each.most) for each in p] for p in watch.picks
    ]
    watch.key = digest(repr((watch.name, watch.url, picks)).encode())[:20]


def complaint_in(error: ValidationError) -> str:
    """Without the value, which may be a secret."""
    fault = error.errors()[0]
    place, message = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
    return f"Its {place} cannot be used: {message}." if place else f"{message}."


def _line(text: str) -> str:
    return " ".join(text.replace("\0", "").encode(errors="replace").decode().split())[:MAX_TITLE]


def _draft(watch: Watch) -> SourceDraft:
    if TEMPLATE.search(watch.url):
        raise InputError("Its address is a template, and nothing in a file is run.")
    if max(len(watch.picks), len(watch.ignore), len(watch.tags), len(watch.notify)) > MAX_SETTINGS:
        raise InputError(f"It has more than {MAX_SETTINGS} filters, tags or notification URLs.")
    url, settings = read_typed_url(watch.url), watch.settings | _secrets(watch)
    if isinstance(seconds := settings.pop("interval", None), int | float) and seconds > 0:
        # The other tool's interval is fixed, so ours does not adapt either.
        settings |= dict.fromkeys(("min_interval", "max_interval"), min(max(seconds, 1), YEAR))
    _check_filters(watch)
    is_json = any(chain[0].kind in ("jsonpath", "jq") for chain in watch.picks)
    if is_json and not settings.get("steps"):
        settings["render"] = "never"
    draft = SourceDraft.model_validate({"url": url, "title": watch.title, **settings})
    watch.came[:0] = _in_words(draft)
    return draft


def _secrets(watch: Watch) -> dict[str, object]:
    headers: dict[str, str] = {}
    cookies: list[str] = []
    for name, value in watch.headers.items():
        try:
            if TEMPLATE.search(value):
                watch.leave(f"The header {_line(name)}", NO_TEMPLATES)
            elif name.strip().lower() == "cookie":
                cookies.append(str(_COOKIES.validate_python(value)))
            else:
                headers |= _HEADERS.validate_python({name: value})
        except ValidationError as error:
            watch.leave(f"The header {_line(name)}", complaint_in(error))
    watch.headers = {}
    return {"headers": headers, "cookies": "; ".join(cookies)}


def _check_filters(watch: Watch) -> None:
    """One whose filters are all unusable is refused: the whole page is not what it meant."""
    usable = []
    for chain in watch.picks:
        if complaint := next(filter(None, map(_complaint, chain)), None):
            watch.leave(filter_in_words(chain), complaint)
        else:
            usable.append(chain)
    if watch.picks and not usable:
        raise InputError(f"{watch.left[-1].what} cannot be used. {watch.left[-1].why}")
    watch.picks = usable
    for each in list(watch.ignore):
        if complaint := _complaint(each):
            watch.leave(f"Ignoring {_line(each.expression)}", complaint)
            watch.ignore.remove(each)


def _complaint(each: Filter) -> str | None:
    return "It is too long." if len(each.expression) > MAX_SELECTOR else complaint_about(each)


def _in_words(draft: SourceDraft) -> list[str]:
    said = [
        draft.paused and "Paused",
        draft.min_interval and f"A check every {interval_in_words(draft.min_interval)}",
        draft.render == "always" and "Loaded in the browser",
        draft.headers and f"Headers: {', '.join(draft.headers)}",
        draft.cookies and "Cookies",
        draft.sign_in and "The sign-in",
        draft.steps and counted(len(draft.steps), "step"),
    ]
    return [each for each in said if isinstance(each, str) and each]
