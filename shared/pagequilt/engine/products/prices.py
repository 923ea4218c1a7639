"""Which of the prices that a page shows is its product's."""

from itertools import islice

from msgspec.structs import replace

from pagequilt.engine.following.names.cards import is_in_a_list
from pagequilt.engine.following.spot import spots_of
from pagequilt.engine.products.candidates import OTHER_NAME, WORD, Price, shown_prices
from pagequilt.engine.products.declared import Declared
from pagequilt.engine.products.facts import Fact, value_in
from pagequilt.engine.products.scene import Scene
from pagequilt.engine.products.selling import is_for_sale
from pagequilt.engine.values import Figure, value_of
from pagequilt.engine.values.prices import Standing

# The points that a price needs: where the page is surely a product's; else for an amount that
# stands alone; and else for one among words.
_ENOUGH, _ENOUGH_ALONE, _ENOUGH_IN_WORDS = -0.3, 0.3, 1.6
_ENOUGH_TO_CONTRADICT = 0.8  # the price that is declared
_CLEAR_LEAD = 0.15
_DEEPEST_CUT, _USUAL_CUT = 0.1, 0.3  # the least that a reduced price is of the former
_MOST_TAX = 1.28


def find_price(scene: Scene, declared: Declared) -> tuple[Fact | None, bool]:
    """The price, and whether there is none because two have an equal claim."""
    prices = shown_prices(scene, declared)
    prices = [each for each in prices if not _is_undercut(scene, each, prices)]
    prices = [each for each in prices if not _is_restated(each, prices)]
    _add_points_for_company(scene, prices)
    prices.sort(key=lambda price: -price.points)
    if not scene.front.is_product:
        spots = ((each, spots_of(scene.page).at(each.index)) for each in prices[:4])
        prices = [each for each, spot in spots if not is_in_a_list(spot, scene.holds_name)]
    if not prices:
        return None, False
    best = prices[0]
    if not (scene.front.is_product or is_for_sale(scene, best, prices[1:])):
        return None, False
    others = (each for each in prices if each.figure.number != best.figure.number)
    rival = next((each for each in others if not _differ_by_tax(each, best)), None)
    enough = _ENOUGH_ALONE if best.standing >= Standing.ALONE else _ENOUGH_IN_WORDS
    if scene.front.is_product or scene.buttons:
        enough = _ENOUGH
    elif not best.is_named and rival and rival.points > _ENOUGH_ALONE:
        return None, True  # amounts on a page that may sell nothing
    if declared.prices and best.figure.number not in declared.prices:
        enough = _ENOUGH_TO_CONTRADICT
    if best.standing < Standing.IN_WORDS and not (best.is_named or declared.prices):
        enough = _ENOUGH_IN_WORDS  # a charge for delivery, where the price was not seen
    if best.points < enough:
        return None, False
    if rival and best.points - rival.points < _CLEAR_LEAD:
        return None, True
    figure = replace(best.figure, currency=_currency_of(best.figure, declared))
    return Fact(scene.outline.nodes[_with_its_words(scene, best)], value_of(figure)), False


def _add_points_for_company(scene: Scene, prices: list[Price]) -> None:
    """A shop leads with the price, and repeats it where it sells."""
    signed = [e for e in prices if e.figure.currency and e.standing and not e.is_former]
    after = [each for each in signed if each.index >= (scene.heading or 0)]
    if first := min(after, key=lambda each: each.index, default=None):
        first.points += 0.6
    for price in signed:
        again = (e for e in signed if e.figure.number == price.figure.number and e.box != price.box)
        price.points += 0.5 * any(again)


def _currency_of(figure: Figure, declared: Declared) -> str | None:
    """Many countries write "$" or "kr", and then the declared code says which."""
    is_open = figure.sign.lower() in ("", "$", "¥", "kr", "rs")
    is_of_it = declared.currency != "EUR" or not figure.sign or figure.number in declared.prices
    return (declared.currency if is_open and is_of_it else None) or figure.currency


def _is_undercut(scene: Scene, price: Price, prices: list[Price]) -> bool:
    """Of two prices side by side the lower is paid, though the strike be in a sheet not at hand."""
    starts, ends = scene.outline.text_starts, scene.outline.text_ends
    for other in prices:
        gap = max(starts[other.index] - ends[price.index], starts[price.index] - ends[other.index])
        is_lower = _DEEPEST_CUT <= other.figure.number / price.figure.number < 1
        is_plain = other.standing >= Standing.ALONE and not other.figure.unit
        if 0 <= gap <= 2 and is_lower and is_plain and other.figure.sign == price.figure.sign:
            if price.is_former and not other.is_former and other.points > _ENOUGH:
                return True
            if price.standing < Standing.ON_SALE and _is_a_pair(scene, price, other, gap):
                return True
    return False


def _is_a_pair(scene: Scene, high: Price, low: Price, gap: int) -> bool:
    outline = scene.outline
    names = scene.names(low.index) + scene.names(outline.parents[low.index])
    if low.is_former or OTHER_NAME.search(names):
        return False
    if high.box == low.box:
        to_pay = value_in(scene.page, outline.nodes[high.box])
        return to_pay is not None and to_pay.number == low.figure.number
    are_bare = not any(WORD.search(outline.text_of(each.box)) for each in (high, low))
    is_cut = low.figure.number > _USUAL_CUT * high.figure.number
    return gap == 0 and are_bare and is_cut and not scene.is_in(low.index, "a", "button", "label")


def _is_restated(price: Price, prices: list[Price]) -> bool:
    """Of a price with and without tax, a shop leads with the one that its customers pay."""
    earlier = (each for each in prices if each.box == price.box and each.index < price.index)
    return any(_differ_by_tax(price, each) for each in earlier)


def _differ_by_tax(one: Price, other: Price) -> bool:
    low, high = sorted((one, other), key=lambda each: each.figure.number)
    return low.is_net and 1 < high.figure.number / low.figure.number <= _MOST_TAX


def _with_its_words(scene: Scene, price: Price) -> int:
    """The element to follow holds the former price too, so that it outlasts the sale."""
    outline = scene.outline
    for outer in islice(outline.ancestors(price.index), 3):
        if not outline.holds(price.box, outer):
            break
        if outline.text_length(outer) > outline.text_length(price.index):
            around = value_in(scene.page, outline.nodes[outer])
            is_same = around and around.number == price.figure.number and around.in_stock is None
            return outer if is_same else price.index
    return price.index
