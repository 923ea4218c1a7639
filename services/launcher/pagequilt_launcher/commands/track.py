"""`pagequilt track`: follow chosen blocks through later pages."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, get_args

from pagequilt.engine import following
from pagequilt.engine.following import Candidate, Follows, Found, Missing, description_of
from pagequilt.engine.formats import selector_for
from pagequilt.engine.html.page import Page, SelectorError
from pagequilt.errors import InputError, PagequiltError
from pagequilt_launcher.reading.output import Result, obstacle_of, preview_of, print_results
from pagequilt_launcher.reading.pages import RawPage, Reader, add_method_option, add_page_arguments

Train = Callable[[list[Page], list[str]], Any]
Advance = Callable[[Page, Any], tuple[list[Found | Missing], Any]]
_UNREAD: Result = {
    "selector": None,
    "confidence": 0.0,
    "reason": "the page was not read",
    "candidates": [],
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--train",
        action="append",
        required=True,
        metavar="PAGE",
        help="a page to learn from; repeat it for more, oldest first",
    )
    parser.add_argument(
        "--select",
        action="append",
        metavar="CSS",
        help="a block of the last --train page to follow; repeat it for more",
    )
    parser.add_argument(
        "--pointer",
        action="append",
        dest="select",
        type=_selector_for,
        help="the same for JSON, a feed, XML or CSV, such as /books/0/price",
    )
    parser.add_argument(
        "--follows",
        choices=get_args(Follows),
        help="a thing moves with its name, a place shows whatever is there; inferred by default",
    )
    add_page_arguments(parser)
    add_method_option(parser)


def _selector_for(pointer: str) -> str:
    try:
        return selector_for(pointer)
    except SelectorError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def run(arguments: argparse.Namespace) -> int:
    if not arguments.select:
        raise InputError("Name a block to follow, with --select or --pointer.")
    train, advance = _method(arguments.method, arguments.follows)
    with Reader([*arguments.train, *arguments.pages], arguments) as reader:
        learnt = _learn(reader, train, arguments.train, arguments.select)

        def read(name: str) -> Result:
            nonlocal learnt
            result, learnt = reader.run(_follow, advance, reader.load(name), learnt)
            return result

        return print_results(
            arguments.pages,
            read=read,
            unread={"matches": [_UNREAD] * len(arguments.select)},
            plain_lines=lambda result: _plain_lines(arguments.select, result),
            as_json=arguments.json,
        )


def _method(name: str, follows: Follows | None) -> tuple[Train, Advance]:
    if name == "classic":
        if follows:
            raise InputError("--follows is for the default method. The classic one has no names.")
        from pagequilt.engine import classic

        return classic.train, classic.advance
    return partial(following.train, follows=follows), following.advance


def _learn(reader: Reader, train: Train, names: list[str], selectors: list[str]) -> Any:
    pages = []
    for name in names:
        try:
            pages.append(reader.load(name))
        except PagequiltError as error:
            raise InputError(f"{name}: {error}") from None
    try:
        return reader.run(_train, train, pages, selectors)
    except PagequiltError as error:
        at_fault = names[-1] if isinstance(error, SelectorError) else ", ".join(names)
        raise InputError(f"{at_fault}: {error}") from None


def _train(train: Train, pages: list[RawPage], selectors: list[str]) -> Any:
    *earlier, last = pages
    return train([*(raw.parse() for raw in earlier), last.parse(selectors)], selectors)


def _follow(advance: Advance, raw: RawPage, learnt: Any) -> tuple[Result, Any]:
    page = raw.parse(following.addresses_of(learnt) if advance is following.advance else None)
    answers, learnt = advance(page, learnt)
    matches = [_describe(page, answer) for answer in answers]
    if advance is following.advance:
        for match, meant in zip(matches, map(description_of, learnt), strict=True):
            match |= {"follows": meant.follows, "description": meant.words}
    result = {"matches": matches}
    if not any(isinstance(answer, Found) for answer in answers):
        result |= obstacle_of(page)
    return result, learnt


def _describe(page: Page, answer: Found | Missing | Candidate) -> Result:
    verdict = {"confidence": round(answer.confidence, 3), "reason": answer.reason}
    if isinstance(answer, Missing):
        candidates = [_describe(page, candidate) for candidate in answer.candidates]
        return {"selector": None, **verdict, "candidates": candidates}
    node = answer.node
    return {"selector": page.selector_of(node), **verdict, "text": preview_of(page, node)}


def _plain_lines(selectors: list[str], result: Result) -> Iterator[str]:
    for selector, match in zip(selectors, result["matches"], strict=True):
        meant = [f"      follows {match['description']}"] if "description" in match else []
        if match["selector"]:
            yield f"  {selector}: found, {match['confidence']:.0%} ({match['reason']})"
            yield from meant
            yield from _place_lines(match)
            continue
        yield f"  {selector}: missing ({match['reason']})"
        yield from meant
        for candidate in match["candidates"]:
            yield f"    perhaps, {candidate['confidence']:.0%} ({candidate['reason']})"
            yield from _place_lines(candidate)


def _place_lines(match: Result) -> Iterator[str]:
    yield f"      at {match['selector']}"
    if match["text"]:
        yield f"      “{match['text']}”"
