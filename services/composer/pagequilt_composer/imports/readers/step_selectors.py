"""Playwright's selectors, which changedetection.io's recorder and its users write, as a step's."""

import re

from pagequilt.engine.html.selectors import as_css, is_xpath
from pagequilt.records.imports import Filter
from pagequilt_composer.imports.filters.syntax import css_of

_NTH = re.compile(r"(.*?)\s*>>\s*nth=(\d{1,4})", re.S)
_BY_TEXT = re.compile(r"""text=(["']?)((?!/|.* >> ).+)\1""")
_HAS_TEXT = re.compile(r""":(has-)?text\(\s*("[^"]*"|'[^']*')\s*\)""")
_TEXT_INSIDE = re.compile(r"""(.+?)\s*>>\s*text=([^"'/>][^">]*)""")
_VISIBLE = re.compile(r":visible|\s*>>\s*visible=true")  # a step takes only what is shown
_CHAIN = re.compile(r"\s+>>\s+(?:css=)?")
_WORDS = "normalize-space(translate({}, '\xa0', ' '))"


def element_of(written: str) -> tuple[Filter, int | None]:
    """And which of its matches it names, from 1, if it says so."""
    selector, nth = _VISIBLE.sub("", written.strip()), None
    if numbered := _NTH.fullmatch(selector):
        selector, nth = numbered[1], int(numbered[2]) + 1
    if by_text := _BY_TEXT.fullmatch(selector):
        return with_text(by_text[2], is_whole=bool(by_text[1])), nth
    selector = as_css(selector.removeprefix("xpath=").removeprefix("css="))
    if is_xpath(selector):
        return Filter(kind="xpath", expression=selector), nth
    if inside := _TEXT_INSIDE.fullmatch(selector):
        selector = f':is(:is({inside[1]}), :is({inside[1]}) *):text("{inside[2]}")'
    selector = css_of(_CHAIN.sub(" ", selector))
    return Filter(kind="css", expression=_HAS_TEXT.sub(_text_test, selector)), nth


def _text_test(found: re.Match[str]) -> str:
    own = f":lexbor-contains({found[2]} i)"
    return f":is({own}, :has({own}))" if found[1] else own


def with_text(text: str, *, is_whole: bool = False) -> Filter:
    """The innermost elements that say it, and buttons that have it as their value."""
    text = " ".join(text.split())

    def says(what: str) -> str:
        if is_whole:
            return f"{_WORDS.format(what)} = {_quoted(text)}"
        return f"contains(lower-case({_WORDS.format(what)}), {_quoted(text.lower())})"

    is_worded = f"not(self::script or self::style) and {says('.')}"
    buttons = f"//input[@type='submit' or @type='button'][{says('@value')}]"
    xpath = f"//body//*[{is_worded}][not(*[{says('.')}])] | {buttons}"
    return Filter(kind="xpath", expression=xpath)


def _quoted(text: str) -> str:
    """XPath has no escapes."""
    return (
        "concat('{}', '')".format(text.replace("'", """', "'", '"""))
        if "'" in text
        else f"'{text}'"
    )
