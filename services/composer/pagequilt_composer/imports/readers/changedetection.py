"""changedetection.io's watches, each with what its tags and the general settings add to it."""

import re
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from pydantic import ValidationError

from pagequilt.engine.html.selectors import is_xpath
from pagequilt.errors import InputError
from pagequilt.records.imports import Filter
from pagequilt_composer.imports.readers.backups import Json, read_backup
from pagequilt_composer.imports.readers.browser_steps import take_steps
from pagequilt_composer.imports.readers.changedetection_settings import (
    GeneralSettings,
    Rules,
    SavedWatch,
    Tag,
)
from pagequilt_composer.imports.readers.checking import complaint_in
from pagequilt_composer.imports.readers.triggers import (
    PATTERN,
    take_conditions,
    take_phrases,
    take_restock,
)
from pagequilt_composer.imports.watches import Watch, WatchFile, check_count

_WHOLE_BLOCK = "pagequilt compares all of the block's text."
_ANY_CHANGE = "pagequilt has no such condition, so it tells of those changes too."
_OWN_MESSAGES = "pagequilt writes its own messages."
_WITHOUT_A_LIKE = {
    "extract_text": ("Extracting text", _WHOLE_BLOCK),
    "extract_lines_containing": ("Keeping only some lines", _WHOLE_BLOCK),
    "sort_text_alphabetically": ("Sorting lines", _WHOLE_BLOCK),
    "remove_duplicate_lines": ("Removing repeated lines", _WHOLE_BLOCK),
    "text_should_not_be_present": ("Blocking changes while a text is there", _ANY_CHANGE),
    "check_unique_lines": ("Only lines that were never seen", _ANY_CHANGE),
    "llm_intent": ("The AI filter", _ANY_CHANGE),
    "llm_change_summary": ("The AI summary", _OWN_MESSAGES),
    "notification_body": ("The notification's text", _OWN_MESSAGES),
    "notification_title": ("The notification's title", _OWN_MESSAGES),
    "notification_screenshot": ("The screenshot in notifications", _OWN_MESSAGES),
    "link_to_open": ("The other address to open", "Links lead to the address that is checked."),
    "ignore_status_codes": ("Ignoring error codes", "An error page is a failed check here."),
    "webdriver_js_execute_code": ("The script", "Nothing in a file is run."),
}
# Old versions gave every store these, though its user never asked for them.
_STOCK_HEADERS = ("user-agent", "accept", "accept-encoding", "accept-language")
_PREFIXES = {"xpath": "xpath", "xpath1": "xpath", "json": "jsonpath", "jq": "jq", "jqraw": "jq"}


def read_changedetection(path: Path) -> WatchFile:
    backup = read_backup(path)
    check_count(len(backup.watches))
    try:
        general = GeneralSettings.model_validate(backup.settings)
        tags = {uuid: Tag.model_validate(tag) for uuid, tag in backup.tags.items()}
    except ValidationError as error:
        raise InputError(f"The backup is damaged. {complaint_in(error)}") from None
    watches = [_watch(uuid, saved, tags, general) for uuid, saved in backup.watches.items()]
    notes = ["Earlier snapshots stay behind: each history starts with its first check here."]
    application = general.application
    if application.global_ignore_text or application.global_subtractive_selectors:
        notes.append("What was ignored in all watches is ignored where a page has it at present.")
    if application.notification_urls:
        notes.append("Notifications come in pagequilt's own words, and not in your template.")
    return WatchFile(watches, notes)


def _watch(uuid: str, given: Json, all_tags: dict[str, Tag], general: GeneralSettings) -> Watch:
    try:
        saved = SavedWatch.model_validate(given)
    except ValidationError as error:
        url, title = (str(given.get(name) or "") for name in ("url", "title"))
        return Watch(uuid, url, title, refusal=complaint_in(error))
    watch = Watch(uuid, re.sub(r"(?i)^source:", "", saved.url.strip()), saved.title)
    if watch.url != saved.url.strip():
        watch.leave("Watching the page's source code", "pagequilt follows what a visitor sees.")
    if saved.method.upper() != "GET":
        watch.refusal = (
            f"It sends a {saved.method[:20]} request, and pagequilt only ever sends GET."
        )
    tags = [tag for id, tag in all_tags.items() if id in saved.tags or _covers(tag, saved.url)]
    old_names = [] if all_tags else saved.tag.split(",")
    watch.tags = [*(tag.title for tag in tags), *old_names]
    _take_fetching(watch, saved, general)
    take_steps(watch, saved.browser_steps)
    if saved.processor == "restock_diff":
        take_restock(watch, saved, tags)
    else:
        _take_filters(watch, saved, [saved, *tags], general)
    _take_notifications(watch, saved, tags, general)
    _leave_the_rest(watch, saved, tags)
    return watch


def _covers(tag: Tag, url: str) -> bool:
    pattern, url = tag.url_match_pattern.strip().lower(), url.lower()
    return bool(pattern) and (
        fnmatch(url, pattern) if set("*?[") & set(pattern) else pattern in url
    )


def _take_fetching(watch: Watch, saved: SavedWatch, general: GeneralSettings) -> None:
    requests, application = general.requests, general.application
    backend = application.fetch_backend if saved.fetch_backend == "system" else saved.fetch_backend
    own_interval = not saved.time_between_check_use_default and saved.interval
    watch.settings = {
        "paused": saved.paused or application.all_paused,
        "render": "never" if backend == "html_requests" else "always",
        "interval": own_interval or requests.interval,
    }
    for_all = {k: v for k, v in general.headers.items() if k.lower() not in _STOCK_HEADERS}
    watch.headers = {k: v for k, v in (for_all | saved.headers).items() if v is not None}
    # Once there is a proxy, a watch that names none uses the general one, or else the first.
    defined = [each for each in requests.extra_proxies if each.proxy_name and each.proxy_url]
    key = saved.proxy or requests.proxy or next((each.proxy_name for each in defined), "")
    names = (each.proxy_name for each in defined if re.fullmatch(_key_of(each.proxy_name), key))
    watch.proxy = "" if key == "no-proxy" else next(names, key)


def _key_of(proxy_name: str) -> str:
    return rf"ui-\d+{re.escape(proxy_name)}"


def _take_filters(
    watch: Watch, saved: SavedWatch, layers: list[Rules], general: GeneralSettings
) -> None:
    def merged(name: str) -> list[str]:
        return list(dict.fromkeys(line for layer in layers for line in getattr(layer, name)))

    application = general.application
    watch.picks = [[_filter(each)] for each in merged("include_filters") or saved.css_filter]
    if saved.other("track_ldjson_price_data") == "accepted":
        watch.picks.append([Filter(kind="product")])
    watch.ignore += [
        *map(_filter, merged("subtractive_selectors")),
        *map(_line_filter, merged("ignore_text")),
        *_general(map(_filter, application.global_subtractive_selectors)),
        *_general(map(_line_filter, application.global_ignore_text)),
    ]
    take_conditions(watch, saved)
    take_phrases(watch, merged("trigger_text"))
    if saved.processor != "text_json_diff":
        watch.leave(f"The processor {saved.processor}", "pagequilt compares content, not pixels.")


def _filter(written: str) -> Filter:
    prefix, colon, rest = written.partition(":")
    if colon and prefix in _PREFIXES:
        return Filter.model_validate({"kind": _PREFIXES[prefix], "expression": rest.strip()})
    return Filter(kind="xpath" if is_xpath(written) else "css", expression=written.strip(", "))


def _line_filter(written: str) -> Filter:
    if found := PATTERN.fullmatch(written):
        return Filter(kind="pattern", expression=f"(?{found[2] or 'i'}){found[1]}")
    return Filter(kind="text", expression=written)


def _general(filters: Iterable[Filter]) -> list[Filter]:
    return [each.model_copy(update={"is_general": True}) for each in filters]


def _take_notifications(
    watch: Watch, saved: SavedWatch, tags: list[Tag], general: GeneralSettings
) -> None:
    """The watch's own, or else those of its first tag that has any, or else the general ones."""
    layers = [each.notification_urls for each in (saved, *tags) if not each.notification_muted]
    urls = next(filter(None, layers), general.application.notification_urls)
    if saved.notification_muted or general.application.all_muted:
        watch.came.append("Muted, so it sends nothing")
    else:
        watch.notify = [url for url in dict.fromkeys(urls) if not url.startswith("#")]


def _leave_the_rest(watch: Watch, saved: SavedWatch, tags: list[Tag]) -> None:
    for name, (what, why) in _WITHOUT_A_LIKE.items():
        if any(layer.other(name) for layer in (saved, *tags)):
            watch.leave(what, why)
    kinds = ("added", "removed", "replaced")
    if wanted := [kind for kind in kinds if saved.other(f"filter_text_{kind}") is False]:
        watch.leave(f"Passing over {' and '.join(wanted)} lines", _ANY_CHANGE)
    if isinstance(hours := saved.other("time_schedule_limit"), dict) and hours.get("enabled"):
        watch.leave("The hours for checks", "pagequilt checks at all hours.")
