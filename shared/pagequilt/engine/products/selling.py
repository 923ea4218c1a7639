"""Whether an amount is a price at all, on a page that does not say that it is a product's.

It may be a dashboard's revenue, an account's balance, or a cell in an article's table.
"""

import re
from collections.abc import Sequence

from pagequilt.engine.following.names.labels import labels_of
from pagequilt.engine.following.names.topics import is_beside
from pagequilt.engine.following.spot import Spot, spots_of
from pagequilt.engine.products.candidates import Price
from pagequilt.engine.products.scene import Scene
from pagequilt.engine.values.prices import Standing
from pagequilt.engine.values.words import PRICE, phrases

_LONGEST_CAPTION = 40  # characters
_SHORT_NAME = 3  # words; a longer one may be a book's, such as "The Art of Sales"
_NEAR_RUNS = 2  # on each side of an amount
_TILE_RUNS = 6  # further before it, at which a label is still its own
_OF_ACCOUNTS = phrases(
    "revenues?|sales|earn(?:ings?|ed)|income|profits?|balance|budget|expenses?|spen[dt]|spending"
    "|turnover|raised|donat(?:ed|ions?)|pledged|salary|wages?|net worth|market cap|cash ?flow"
    "|(?:amount|total) (?:due|paid|costs?)|payouts?|mrr|jackpot|funding|invoiced?"
    "|umsatz|einnahmen|ausgaben|gewinn|kontostand|guthaben|gehalt|chiffre d.affaires|revenus"
    "|ventes|solde|dépenses|salaire|ingresos|ventas|saldo|gastos|salario|receitas?|vendas"
    "|fatturato|vendite|entrate|omzet|inkomsten|przych[oó]d\\w*|выручка|доходы?|баланс|продажи"
    "|売上高?|残高|收入|销售额|余额|매출|잔액"
)
_OF_A_REPORT = phrases(
    "dashboard|overview|analytics|statistics|reports?|my account|account (?:summary|statement)"
    "|invoice|receipt|checkout|(?:your|shopping) (?:cart|basket|bag)|übersicht|tableau de bord"
)
_TREND = re.compile(r"[+▲▼↑↓] ?\d[\d.,]* ?%")  # a discount has a minus, or no sign


def is_for_sale(scene: Scene, best: Price, others: Sequence[Price]) -> bool:
    """The less a page does to sell, the plainer it must be that the amount is its subject's."""
    spot, captions = spots_of(scene.page).at(best.index), _captions_of(scene, best)
    is_labelled = best.standing is Standing.LABELLED or any(map(PRICE.search, captions))
    if any(map(_TREND.search, captions)) or (_is_of_accounts(captions) and not is_labelled):
        return False
    if scene.is_beside_button(spot.runs.start):
        return True
    name = scene.name.lower()
    if len(name.split()) <= _SHORT_NAME and (_OF_A_REPORT.search(name) or _is_of_accounts([name])):
        return False
    if best.is_named:
        return True
    if any(
        each.role == "column" and not PRICE.search(each.text.lower()) for each in labels_of(spot)
    ):
        return False
    if is_labelled or best.standing is Standing.ON_SALE:
        return True
    if any(_is_of_accounts(_captions_of(scene, each)) for each in others):
        return False
    return bool(scene.buttons) or not _has_own_caption(scene, spot)


def _has_own_caption(scene: Scene, spot: Spot) -> bool:
    """It is in a tile, or under a heading, whose words are not the page's title."""
    named_at = None if scene.heading is None else scene.outline.text_starts[scene.heading]
    headings = (each for each in labels_of(spot) if each.role == "heading")
    titled = (each.run for each in headings if scene.front.has_in_title(each.text))
    return not is_beside(spot, next(titled, named_at))


def _captions_of(scene: Scene, price: Price) -> list[str]:
    """Its own words and the short ones around it, in lower case. The name is none of them."""
    outline, spot = scene.outline, spots_of(scene.page).at(price.index)
    start = max(0, spot.runs.start - _NEAR_RUNS)
    stop = min(len(outline.texts), spot.runs.stop + _NEAR_RUNS)
    texts = [outline.texts[run] for run in range(start, stop) if scene.is_shown(run)]
    texts += [each.text for each in labels_of(spot) if start - _TILE_RUNS <= each.run < start]
    return [
        each.lower() for each in texts if len(each) <= _LONGEST_CAPTION and each not in scene.name
    ]


def _is_of_accounts(captions: list[str]) -> bool:
    return any(map(_OF_ACCOUNTS.search, captions))
