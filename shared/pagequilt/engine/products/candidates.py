"""The prices that a page shows near its product's name.

Each collects points for evidence that any shop gives. The points are set by hand.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from msgspec.structs import replace

from pagequilt.engine.currencies import CURRENCY
from pagequilt.engine.products.declared import Declared
from pagequilt.engine.products.facts import reading_of
from pagequilt.engine.products.scene import Scene
from pagequilt.engine.values import Figure
from pagequilt.engine.values.patterns import lazy
from pagequilt.engine.values.prices import Standing, standing_of
from pagequilt.engine.values.stock import is_buy_button
from pagequilt.engine.values.words import PRICE, WITHOUT_TAX

_BOX_LENGTH = 70  # characters of a price with the former price and a few words
_MOST_PRICES = 24  # that are read
_RUNS_A_POINT = 25
_FAR = 75  # runs; what a price counts for that is nowhere near the name

_CURRENCY = lazy(CURRENCY)
_DIGIT = re.compile(r"\d")
_BARE = re.compile(r"(?:[^\W\d]{1,3}\.? ?|[^\w(+-]*)\d[\d .,'’]*(?:[-–]|[^\W\d]{1,5}\.?)?\W*")
WORD = re.compile(r"[^\W\d_]{2,}")
# What markup calls things. Shops name their classes in English more often than they write in it.
_PRICE = re.compile(r"price|preis| prix|precio|prezzo|preco|prijs| pris | cena|fiyat| prc | cost ")
_FORMER = re.compile(
    r" (?:old|was|rrp|m?srp|mrp|uvp|compare|before|prev|previous|former|original|orig|retail"
    r"|alt|ancien|anterior|antes|eski) |old ?price|priceold|list price|price list |strike|crossed"
    r"|line through|barr[ée]|barrato|tachado|streich"
)
OTHER_NAME = re.compile(
    r" (?:save[ds]?|savings?|shipping|delivery|freight|monthly|month|financ\w*|insta?l+ment\w*"
    r"|parcel\w*|cuotas?|emi|per unit|ppu|points?|bonus|cashback|coupon|warranty|deposit"
    r"|fee|swatch) "
)
_CURRENT = re.compile(r" (?:sale|special|current|final|now|new|actual|our|deal|reduced|selling) ")
_BY_STANDING = {
    Standing.NEVER: -4.5,
    Standing.ASIDE: -1.0,
    Standing.LABELLED: 1.0,
    Standing.ON_SALE: 1.0,
}


@dataclass
class Price:
    index: int
    figure: Figure
    standing: Standing
    box: int  # the widest short element around it
    is_named: bool  # as a price, by its markup or by the button that it is on
    is_former: bool
    is_net: bool  # before tax
    points: float


def shown_prices(scene: Scene, declared: Declared) -> list[Price]:
    read = (_read(scene, declared, *each) for each in _holders(scene, declared))
    return [*filter(None, read)]


def _holders(scene: Scene, declared: Declared) -> list[tuple[int, int]]:
    """The elements that show an amount, each with its distance from the name."""
    outline, found = scene.outline, dict[int, int]()
    digits = {_digits_of(f"{price:.2f}") for price in declared.prices[:8]}
    near = sorted(scene.distances.items(), key=lambda pair: pair[1])
    for run, distance in [*near, *((run, _FAR) for run in _declared_runs(scene, digits))]:
        holder = _holder_of(scene, run, digits) if _DIGIT.search(outline.texts[run]) else None
        if holder is not None and not scene.is_elsewhere(holder):
            found.setdefault(holder, distance)
    nearest = [*found.items()]
    return nearest[:_MOST_PRICES] + [e for e in nearest[_MOST_PRICES:] if e[1] == _FAR][:4]


def _digits_of(amount: str) -> str:
    """The same for 1.299,00 and 1299."""
    return "".join(_DIGIT.findall(amount)).rstrip("0")


def _declared_runs(scene: Scene, declared: set[str]) -> Iterator[int]:
    """The name may be a picture, or far from the box that sells."""
    for run, text in enumerate(scene.outline.texts if declared else ()):
        is_declared = len(text) < 24 and _digits_of(text) in declared
        if is_declared and run not in scene.distances and scene.is_shown(run):
            yield run


def _holder_of(scene: Scene, run: int, declared: set[str]) -> int | None:
    """The smallest element with the whole amount. A stylesheet may draw the currency."""
    outline, owner = scene.outline, scene.outline.text_owners[run]
    around = [owner, *islice(outline.ancestors(owner), 3)]
    short = [each for each in around if outline.text_length(each) <= _BOX_LENGTH]
    short = [each for each in short if each == owner or not scene.holds_name(each)]
    for each in short:
        text = outline.text_of(each)
        if _CURRENCY.search(text):
            is_own = each == owner or _BARE.fullmatch(outline.texts[run])
            return _with_its_cents(scene, each) if is_own else None
    bare = [each for each in short if _BARE.fullmatch(outline.text_of(each))]
    is_named = any(_PRICE.search(scene.names(each)) for each in around[:3])
    is_named = is_named or bool(PRICE.fullmatch(_label_before(scene, owner).strip(":： ")))
    is_declared = _digits_of(outline.texts[run]) in declared
    return (
        bare[-1]
        if bare and (is_named or is_declared) and outline.text_length(bare[-1]) < 16
        else None
    )


def _with_its_cents(scene: Scene, index: int) -> int:
    """As in `<span>$19</span><sup>99</sup>`."""
    outline, parent = scene.outline, scene.outline.parents[index]
    after = outline.texts[outline.text_ends[index] : outline.text_ends[parent]]
    is_first = outline.text_starts[index] == outline.text_starts[parent]
    return parent if is_first and re.fullmatch(r"[.,]?\d\d", "".join(after)) else index


def _read(scene: Scene, declared: Declared, index: int, distance: int) -> Price | None:
    outline, page = scene.outline, scene.page
    figures = reading_of(page, outline.nodes[index]).figures or ()
    priced = [at for at, each in enumerate(figures) if each.currency] or [0][: len(figures) == 1]
    if not priced:
        return None
    figure = figures[max(priced, key=lambda at: standing_of(figures, at))]
    if figure.is_struck or figure.number <= 0 or figure.unit == "%":
        return None
    box = _box_around(scene, index)
    standing, is_net = _standing_in(scene, box, figure)
    is_declared = figure.number in declared.prices
    own = [index, *islice(outline.ancestors(index), 3)]
    names = [scene.names(each) for each in own if not scene.holds_name(each) or each == index]
    is_named = any(map(_PRICE.search, names))
    is_told = is_named or standing is Standing.LABELLED
    if not (figure.currency or is_told or (is_declared and distance < _RUNS_A_POINT)):
        return None
    # A box that holds both prices may be named after either.
    sole = "".join(names[: 1 + sum(_shows_no_more(scene, each, index) for each in own[1:])])
    sole += scene.names(outline.text_owners[outline.text_starts[index]]) * (len(figures) == 1)
    is_former = bool(_FORMER.search(sole))
    points = 1 - distance / _RUNS_A_POINT + 3 * is_declared + _BY_STANDING.get(standing, 0)
    points += 1.5 * is_named + 0.5 * bool(_CURRENT.search(sole))
    points += 0.7 * scene.is_beside_button(outline.text_starts[index])
    points -= 2 * is_former + 2.5 * bool(OTHER_NAME.search(sole))
    points -= 1.5 * (not figure.currency)
    line = _line_of(scene, index)
    if not scene.is_in(index, "a", "button", "label", "option"):
        points -= min(3.0, 0.6 * max(0, len(WORD.findall(line)) - 2))
    elif is_buy_button(line) or line.lower().startswith("buy "):
        points, is_named = points + 1.5, True
    else:
        points -= 1.0  # any other control offers something else
    return Price(index, figure, standing, box, is_named, is_former, is_net, points)


def _shows_no_more(scene: Scene, outer: int, inner: int) -> bool:
    outline = scene.outline
    before = outline.texts[outline.text_starts[outer] : outline.text_starts[inner]]
    after = outline.texts[outline.text_ends[inner] : outline.text_ends[outer]]
    return outline.text_length(outer) <= _BOX_LENGTH and not _DIGIT.search("".join(before + after))


def _line_of(scene: Scene, index: int) -> str:
    """Its words, or the sentence in which it is merely set in bold."""
    outline, parent = scene.outline, scene.outline.parents[index]
    start, end = outline.text_starts[index], outline.text_ends[index]
    beside = (run for run in (start - 1, end) if 0 <= run < len(outline.texts))
    loose = [outline.texts[run] for run in beside if outline.text_owners[run] == parent]
    is_named = _PRICE.search(scene.names(index))
    return " ".join([outline.text_of(index), *([] if is_named else loose)])


def _box_around(scene: Scene, index: int) -> int:
    outline = scene.outline
    for outer in islice(outline.ancestors(index), 5):
        if outline.text_length(outer) > _BOX_LENGTH or scene.holds_name(outer):
            break
        index = outer
    return index


def _standing_in(scene: Scene, box: int, figure: Figure) -> tuple[Standing, bool]:
    """What words such as "Now", "RRP" or "Delivery" say of it, and whether it is before tax."""
    figures = reading_of(scene.page, scene.outline.nodes[box]).figures or ()
    same = [at for at, each in enumerate(figures) if each.number == figure.number]
    if same[:1] == [0] and not figures[0].label and (label := _label_before(scene, box)):
        figures = (replace(figures[0], before=f"\n{label} "), *figures[1:])
    standing = max((standing_of(figures, at) for at in same), default=Standing.ALONE)
    is_net = any(
        WITHOUT_TAX.search(f"{figures[at].heading} {figures[at].after}".lower()) for at in same
    )
    return Standing.IN_WORDS if standing is Standing.ASIDE and is_net else standing, is_net


def _label_before(scene: Scene, box: int) -> str:
    run = scene.outline.text_starts[box] - 1
    text = scene.outline.texts[run] if run >= 0 and scene.is_shown(run) else ""
    return text if len(text) < 32 and text.endswith((":", "：")) else ""
