"""Whether a page needs the browser, for sources whose `render` is `auto`.

A needless render only costs time, while a missed one shows the wrong thing. So doubt says yes.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from pagequilt.blobs.bundles import unpack_bundle
from pagequilt.engine.content.pictures import name_of_drawing
from pagequilt.engine.css.bundle import Bundle
from pagequilt.engine.html.drawings import DRAWING_ATTRIBUTE
from pagequilt.engine.html.page import Page, decode
from pagequilt.web.rendered import Rendered

_MEASURERS = (
    r"(?:google-analytics|googletagmanager|googlesyndication|googleadservices|googletagservices"
    r"|doubleclick|amazon-adsystem|adnxs|criteo|taboola|outbrain|scorecardresearch|quantserve"
    r"|chartbeat|hotjar|cloudflareinsights|usefathom|plausible|goatcounter|statcounter|clarity"
    r"|cookielaw|cookiebot|usercentrics|connect\.facebook)\.(?:com|net|org|io|eu|ms)\b"
)
_MEASURING_URL = re.compile(rf"(?:https?:)?//(?:[\w-]+\.)*{_MEASURERS}")
_ACTIVE = re.compile(rb"<(script|i?frame|object|embed|meta|body)(?=[\s/>])([^<>]{0,4000})")
_SENDS_ON = re.compile(r"""(?=.*equiv\s*=\s*["']?refresh).*=\s*["']?[\d.\s]+[;,]""", re.DOTALL)
_SOURCE = re.compile(r"""\s(?:src|data)\s*=\s*["']?([^\s"'>]+)""")
_INERT_TYPE = re.compile(r"""\stype\s*=\s*["']?[\w/+-]*(?:json|template|importmap|speculation)""")
# Code that can do no more than fill in variables and queue calls for an analytics script.
_CALL = re.compile(r"(?<![\w$])([\w$]*)\s?[(`]")
_HARMLESS_CALLS = frozenset({"function", "if", "push", "gtag", "ga", "fbq", "date", "plausible"})
_WRITES_TO_PAGE = re.compile(
    r"location|import|html\b|innertext|textcontent|nodevalue|\.(?:data\b|style|class|hidden|src|value)"
)
_FETCHES_CONTENT = re.compile(r"fetch|xmlhttp|ajax|html\b|innertext|textcontent|location\S*\s*=")
_LOADER_LENGTH = 1200  # characters; vendors' snippets are about half that


def may_need_browser(body: bytes) -> bool:
    """False if nothing in the page could add content, which spares it a trial render."""
    page = body.lower().replace(b"\0", b"")  # as good as decoding UTF-16, for markup
    code_end = 0
    for found in _ACTIVE.finditer(page):
        if found.start() < code_end:
            continue
        tag, attributes = found[1], found[2].decode("latin-1")
        if tag in (b"meta", b"body"):
            if _SENDS_ON.match(attributes) or "onload" in attributes:
                return True
        elif source := _SOURCE.search(attributes):
            if not _MEASURING_URL.match(source[1]):
                return True
        elif tag != b"script":
            if "srcdoc" in attributes:
                return True
        else:
            end = page.find(b"</script", found.end())
            code_end = len(page) if end < 0 else end
            code = page[found.end() + 1 : code_end].decode("latin-1")
            if not _INERT_TYPE.search(attributes) and not _is_harmless(code):
                return True
    return False


def _is_harmless(code: str) -> bool:
    if len(code) < _LOADER_LENGTH and _MEASURING_URL.search(code):
        return not _FETCHES_CONTENT.search(code)
    if len(code) > 10 * _LOADER_LENGTH or _WRITES_TO_PAGE.search(code):
        return False
    return _HARMLESS_CALLS.issuperset(_CALL.findall(code.replace("(adsbygoogle", "")))


_WORD = re.compile(r"\w+(?:[.,]\d+)*")
_NAMES_OF_DATES = (
    r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|jan(?:uary)?|feb(?:ruary)?"
    r"|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?)"
)
_TIME = re.compile(
    r"\b\d{4}-\d\d-\d\d(?:t[\d:.]+z?)?|\b\d{1,2}[/.]\d{1,2}[/.]\d{2,4}\b|\b\d{10,13}\b"
    r"|\b\d{1,2}:\d\d(?::\d\d)?(?:\s?[ap]m)?|\b(?:gmt|utc)(?:[+-]\d{1,4})?(?: \([\w ]+\))?"
    rf"|\b(?:\d\d? )?{_NAMES_OF_DATES}\b(?:\.? \d\d?\b)?(?:,? \d{{4}})?|© ?\d{{4}}"
    r"|\b(?:about )?(?:\d{1,3}|an?|a few) ?[a-z]{1,7} ago\b|^\s*(?:just now|yesterday|today)\b"
)
_HOUR = re.compile(r"\b\d\d?:\d\d(?::\d\d)?")
_LABEL_WORDS = 3  # as in "It is now 12:00" or "Back to top"
_MOST_CLOCKS = 2  # more times than that are a timetable
_NOT_TEXT = frozenset({"head", "script", "style", "noscript", "template", "iframe"})
_CONTROLS = frozenset({"button", "select", "label", "dialog", "svg", "time"})
_CONTROL_ROLES = ("button", "dialog", "alertdialog", "tooltip", "tab", "menu", "search")
_FURNITURE = re.compile(
    r"(?:^|[\s_-])(?:ads?|adsbygoogle|advert\w{0,8}|adslot|sponsored|taboola|outbrain|tooltip"
    r"|share|sharing|intercom|livechat|onetrust|didomi|cmp-?(?:ui|box)|consent|gdpr|clock)(?:$|[\s_-])"
)
_FURNITURE_LENGTH = 1500  # characters; such a name on anything longer is on a wrapper
_ABOUT_CONSENT = re.compile(
    r"(?=.*(?:cookies?\b|your privacy))"
    r"(?=.*(?:accept|agree|consent|we use|uses cookies|got it|akzept|zustimm|acept|accett))",
    re.DOTALL,
)
_ABOUT_COOKIES = re.compile("cookie|privacy|consent")
_PICTURE_FILES = (".jpg", ".jpeg", ".png", ".webp", ".avif", ".svg")
_BANNER_PARTS = _CONTROLS | {"a", "h2", "h3", "h4", "strong"}


def body_lacks_what_visitor_sees(
    body: bytes, content_type: str, url: str, sheets: bytes | None, rendered: Rendered
) -> bool:
    """A job for a worker process. `sheets` is the body's packed bundle."""
    bundle = unpack_bundle(sheets) if sheets else None
    return lacks_what_visitor_sees(decode(body, content_type, url), rendered, bundle)


def lacks_what_visitor_sees(
    static_html: str, rendered: Rendered, sheets: Bundle | None = None
) -> bool:
    """Whether the render has content that the page as served does not. It parses both."""
    if any(hop.by != "http" and hop.url != rendered.url for hop in rendered.redirects):
        return True
    static = Page(static_html, rendered.url, sheets)
    static.sheets.may_assume = False  # a sheet that we lack, the browser lacked too
    served = [w for node in _leaves(static) for w in _words(_text_of(node))]
    words, pairs = set(served), set(pairwise(served))
    previous, hidden, clocks = "", set[str](), 0
    furniture: dict[int, bool] = {}
    page = Page(rendered.html, rendered=True)
    drawn = [each for each in _new_drawings(page, static) if not _is_in_furniture(each, furniture)]
    if drawn and not _are_marks_of_links(drawn):
        return True
    for node in _leaves(page):
        if node.tag == "img":
            is_new = _is_new_picture(node, static_html)
        elif node.is_element_node:
            # These words may come between in the page as served, if only the render hides them.
            hidden.update(_words(node.text(separator=" ").lower())[-1:])
            continue
        elif shown := _words(_text_of(node)):
            # A lone figure is likely to be somewhere on any page, so it must follow the same word.
            if previous and len(shown) == 1 and shown[0][0].isdigit():
                is_new = pairs.isdisjoint((word, shown[0]) for word in (previous, *hidden))
            else:
                is_new = not (words.issuperset(shown) and pairs.issuperset(pairwise(shown)))
            if is_new and _is_about_time(text := _text_of(node)):
                clocks += 0 if _is_in_furniture(node, furniture) else len(_HOUR.findall(text))
                is_new = clocks > _MOST_CLOCKS or len(_HOUR.findall(text)) > 1
            previous, hidden = shown[-1] if shown[-1] in words else "", set()
        else:
            continue
        if is_new and not _is_in_furniture(node, furniture):
            return True
    return False


def _new_drawings(page: Page, static: Page) -> list[LexborNode]:
    """Charts and icons."""
    drawings = [
        *filter(page.visibility.is_shown, page.dom.css(f"svg, canvas[{DRAWING_ATTRIBUTE}]"))
    ]
    served = set(map(name_of_drawing, static.dom.css("svg"))) if drawings else set()
    return [each for each in drawings if name_of_drawing(each) not in served]


def _are_marks_of_links(drawings: list[LexborNode]) -> bool:
    """One icon on each link that leads outside, or on each heading's own. That says nothing."""
    if len({*map(name_of_drawing, drawings)}) > 1:
        return False
    for drawing in drawings:
        around = (drawing.parent, drawing.parent and drawing.parent.parent)
        link = next((each for each in around if each and each.tag == "a"), None)
        if link is None or DRAWING_ATTRIBUTE in drawing.attributes:
            return False
        if len(drawings) == 1 and link.text(strip=True):
            return False  # as a weather symbol beside the temperature
    return True


def _leaves(page: Page) -> Iterator[LexborNode]:
    """Texts, images, and hidden elements in place of what they hold, in order."""
    stack = [page.dom.root] if page.dom.root else []
    while stack:
        node = stack.pop()
        if node.is_text_node:
            yield node
        elif not node.is_element_node or node.tag in _NOT_TEXT:
            continue
        elif not page.visibility.is_shown(node):
            if node.tag != "img":
                yield node
        elif node.tag == "img":
            yield node
        else:
            stack.extend(reversed(list(node.iter(include_text=True))))


def _text_of(node: LexborNode) -> str:
    return (node.text_content or "").lower()


def _words(text: str) -> list[str]:
    return _WORD.findall(text)


def _is_about_time(text: str) -> bool:
    rest, times = _TIME.subn(" ", text)
    return bool(times) and len(_words(rest)) <= _LABEL_WORDS and not re.search(r"\d", rest)


def _is_new_picture(image: LexborNode, static_html: str) -> bool:
    source = image.attributes.get("src") or ""
    name = source.partition("?")[0].rpartition("/")[2]
    is_pixel = image.attributes.get("width") in ("0", "1") or _MEASURING_URL.match(source)
    is_picture = image.attributes.get("alt") or name.endswith(_PICTURE_FILES)
    if not is_picture or is_pixel or not source.startswith("http"):
        return False
    return name not in static_html and unquote(name) not in static_html


def _is_in_furniture(node: LexborNode, known: dict[int, bool]) -> bool:
    """Controls, advertisements and consent banners: what scripts add to nearly every page."""
    element = node.parent
    while element is not None and element.tag not in ("body", "html", "main"):
        if element.mem_id not in known:
            known[element.mem_id] = _is_furniture(element)
        if known[element.mem_id]:
            return True
        element = element.parent
    return False


def _is_furniture(element: LexborNode) -> bool:
    attributes = {name: value or "" for name, value in element.attributes.items()}
    if element.tag in _CONTROLS or attributes.get("role") in _CONTROL_ROLES:
        return True
    if _MEASURING_URL.match(attributes.get("data-frame", "")):
        return True
    text = element.text(separator=" ").lower()
    if element.tag == "a" and attributes.get("href", "").endswith(("#", "#top", "void(0)")):
        return len(_words(text)) <= _LABEL_WORDS
    if len(text) > _FURNITURE_LENGTH or element.css_first("h1, main, article"):
        return False
    names = f"{attributes.get('id', '')} {attributes.get('class', '')}".lower()
    return bool(_FURNITURE.search(names)) or _is_consent_banner(element, text)


def _is_consent_banner(element: LexborNode, text: str) -> bool:
    """It speaks of consent and holds nothing else, unlike the page around it."""
    return bool(_ABOUT_CONSENT.match(text)) and all(map(_belongs_in_banner, element.iter()))


def _belongs_in_banner(part: LexborNode) -> bool:
    if not part.is_element_node or part.tag in _BANNER_PARTS:
        return True
    if _ABOUT_COOKIES.search(part.text(deep=False).lower()):
        return True
    return not part.text(deep=False).strip() and all(map(_belongs_in_banner, part.iter()))
