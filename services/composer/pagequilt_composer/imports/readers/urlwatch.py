"""urlwatch's urls.yaml: a YAML document for each job."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from pagequilt.errors import InputError
from pagequilt.records.imports import Chain, Filter
from pagequilt_composer.imports.watches import Watch, WatchFile

Job = dict[Any, Any]

_NOT_RUN = "Nothing in a file is run."
_TAKEN = frozenset(
    {"kind", "name", "url", "navigate", "filter", "headers", "cookies", "tags", "enabled"}
    | {"http_proxy", "https_proxy", "useragent", "method", "data"}
)
# pagequilt waits, retries and decodes by itself.
_NEEDLESS = re.compile(
    r"ignore_\w+|max_tries|timeout|wait_\w+|browser|encoding|treat_new_as_changed"
)
_WHY_NOT = {
    "ssl_no_verify": "pagequilt always checks certificates.",
    "diff_tool": _NOT_RUN,
    "user_visible_url": "Links lead to the address that is checked.",
}
# These only turn a page into readable text, which pagequilt does anyway.
_TIDYING = frozenset(
    {"html2text", "beautify", "strip", "striplines", "format-json", "pretty-xml", "pdf2text"}
    | {"csv2text", "ical2text", "sha1sum"}
)
_ELEMENTS = {"id": "[id={}]", "class": "[class={}]", "style": "[style={}]"}


class _Loader(yaml.CSafeLoader):
    """`urlwatch --add` saves tags as a Python set. That one form is read, as a list."""


def _members(loader: Any, node: yaml.Node) -> object:
    return next(iter(loader.construct_sequence(node, deep=True)), [])


_Loader.add_constructor("tag:yaml.org,2002:python/object/apply:builtins.frozenset", _members)


def read_urlwatch(text: str) -> WatchFile:
    jobs = list(_jobs(text))
    if not any({"url", "navigate", "command"} & job.keys() for job in jobs):
        raise InputError(
            "This is not urlwatch's list of jobs, which is usually urls.yaml. "
            "A file with an address on each line is imported as a list."
        )
    note = "urlwatch keeps its timing and its reporters elsewhere, so set up alerts here."
    return WatchFile([_watch(job) for job in jobs], [note])


def _jobs(text: str) -> Iterator[Job]:
    try:
        loader: Any = _Loader(text)
        while loader.check_node():
            top = loader.get_node()
            for node in top.value if isinstance(top, yaml.SequenceNode) else [top]:
                _check_keys(node)
                if (job := loader.construct_document(node)) is not None:
                    yield job if isinstance(job, dict) else {}
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"The YAML is broken{line}: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise InputError(
            "The YAML is broken: it has a character or value that cannot be."
        ) from None


def _check_keys(node: yaml.Node) -> None:
    """YAML lets the last of two equal keys win, which would drop a job in silence."""
    seen = set()
    for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
        if isinstance(key.value, str) and key.value in seen:
            raise InputError(
                f"Line {key.start_mark.line + 1} gives a job a second “{key.value[:40]}”. "
                "Put a line with --- between two jobs."
            )
        seen.add(str(key.value) if isinstance(key.value, str) else "")


def _text(value: object) -> str:
    if isinstance(value, dict | list):
        raise TypeError
    return "" if value is None else str(value)


def _watch(job: Job) -> Watch:
    watch = Watch("", "")
    try:
        watch.title = _text(job.get("name"))
        watch.name = watch.url = _text(job.get("url") or job.get("navigate"))
        watch.refusal = _refusal(job)
        _take_settings(watch, job)
        _take_filters(watch, job.get("filter"))
    except (TypeError, AttributeError, ValueError):
        watch.refusal = watch.refusal or "Its settings are not in a form that urlwatch takes."
    return watch


def _refusal(job: Job) -> str:
    kind = _text(job.get("kind"))
    method = _text(job.get("method") or ("GET" if job.get("data") is None else "POST")).upper()
    if "command" in job or kind == "shell":
        return "It is a shell command, and nothing in a file is run."
    if kind not in ("", "url", "browser"):
        return f"It is of the kind {kind[:40]}, which your hooks.py defines."
    if method != "GET":
        return f"It sends a {method[:20]} request, and pagequilt only ever sends GET."
    return ""


def _take_settings(watch: Watch, job: Job) -> None:
    watch.settings = {
        "render": "always" if "navigate" in job else "never",
        "paused": job.get("enabled") is False,
    }
    headers = (job.get("headers") or {}).items()
    watch.headers = {_text(name): _text(value) for name, value in headers if value is not None}
    if cookies := job.get("cookies"):
        watch.headers["cookie"] = "; ".join(f"{_text(k)}={_text(v)}" for k, v in cookies.items())
    if agent := job.get("useragent"):
        watch.headers["User-Agent"] = _text(agent)
    tags = job.get("tags") or []
    watch.tags = [tags] if isinstance(tags, str) else list(map(_text, tags))
    watch.proxy = _text(job.get("http_proxy" if watch.url.startswith("http:") else "https_proxy"))
    for name in map(_text, job):
        if name not in _TAKEN and not _NEEDLESS.fullmatch(name) and job.get(name):
            watch.leave(f"The setting {name}", _WHY_NOT.get(name, "pagequilt has nothing like it."))


def _listed(spec: Any) -> Iterator[tuple[str, Any]]:
    """Each filter's kind and options. Old versions have them in one text: "css:h1,html2text"."""
    if isinstance(spec, str):
        spec = [dict([each.split(":", 1)]) if ":" in each else each for each in spec.split(",")]
    for each in [spec] if isinstance(spec, dict) else spec or ():
        kind, options = (each, None) if isinstance(each, str) else [*each.items(), ("", None)][0]
        yield _text(kind).strip(), options


def _take_filters(watch: Watch, spec: Any) -> None:
    chain: Chain = []
    for kind, given in _listed(spec):
        options = given if isinstance(given, dict) else {}
        names = ("selector", "path", "query", "re", kind.removeprefix("element-by-"))
        main = _text(next((options[n] for n in names if n in options), None if options else given))
        if kind in ("css", "xpath", "jq"):
            part = {"skip": int(options.get("skip", 0)), "most": int(options.get("maxitems", 0))}
            chain.append(Filter.model_validate({"kind": kind, "expression": main, **part}))
            if excluded := _text(options.get("exclude")):
                watch.ignore.append(Filter.model_validate({"kind": kind, "expression": excluded}))
        elif kind.startswith("element-by-"):
            form = _ELEMENTS.get(kind.removeprefix("element-by-"))
            css = form.format(json.dumps(main, ensure_ascii=False)) if form else main
            chain.append(Filter(kind="css", expression=css))
        elif kind == "grepi":
            watch.ignore.append(Filter(kind="pattern", expression=main))
        elif kind not in _TIDYING:
            why = _NOT_RUN if kind == "shellpipe" else "pagequilt compares all of the block's text."
            watch.leave(f"The filter {kind}" + f" {main}" * (kind == "grep"), why)
    watch.picks = [chain] if chain else []
