"""Whether a block says that something can be bought."""

import re
from collections.abc import Iterator, Sequence

from pagequilt.engine.content.model import Content, Line, plain
from pagequilt.engine.content.states import STRUCK
from pagequilt.engine.values.model import Stock
from pagequilt.engine.values.patterns import lazy
from pagequilt.engine.values.words import phrases

_LONGEST_SENTENCE = 120  # characters; a longer one is prose
_SOLD_OUT = phrases(
    "(?<!almost )(?<!nearly )(?:sold[ -]?out|out[ -]of[ -]stock)|no stock|discontinued"
    "|back[ -]?order(?:ed)?|pre-?order|coming soon|(?<!fast )(?:ausverkauft|vergriffen)"
    "|vorbestell\\w+|(?<!bientôt )(?<!presque )épuisée?s?|rupture|précommande"
    "|(?<!casi )agotad[oa]s?|sin (?:stock|existencias)|fuera de stock|esgotad[oa]"
    "|(?:sem|fora de) (?:estoque|stock)|esaurit[oa]|(?<!bijna )uitverkocht|slutsåld"
    "|slut (?:i|på) lager|tillfälligt slut|u[dt]solgt|loppuunmyyty|tilapäisesti loppu"
    "|wyprzedan[yea]|brak (?:w magazynie|towaru|na stanie)|vyprodáno|vypredané|epuizat|elfogyott"
    "|tükendi|stokta yok|распродано?|закончился|під замовлення|под заказ|εξαντλ\\w+|אזל|نفد|نفذ"
    "|غير متوفر|stok habis|hết hàng|สินค้าหมด|缺货|缺貨|售罄|售完|无货|無貨|没有货|在庫切れ|在庫なし"
    "|在庫がありません|売り?切れ|完売|品切れ|入荷待ち|품절|재고 ?없음"
)
_IN_STOCK = phrases(
    "in[ -]?stock|low stock|only \\d+ left|ready to ship|(?:auf|am|an) lager|lagernd|vorrätig"
    "|lieferbar|versandfertig|en stock|(?:hay|con) (?:stock|existencias)|em (?:estoque|stock)"
    "|in magazzino|disponibilità immediata|op voorraad|leverbaar|(?:i|på) lager|varastossa|laos"
    "|w magazynie|na stanie|skladem|skladom|na sklade|[îi]n stoc|raktáron|készleten|stokta"
    "|в наличии|в наявності|на складе|в наличност|σε απόθεμα|במלאי|متوفر|stok tersedia|còn hàng"
    "|มีสินค้า|有货|有貨|现货|現貨|在庫あり|在庫有り?|残り\\d+点|재고 ?있음"
)
# These are also said of credit plans and of delivery, so they count only in a short phrase.
_AVAILABLE = phrases(
    "available|verfügbar|erhältlich|disponibles?|disponível|disponibil[ei]?|beschikbaar"
    "|tillgänglig|saatavilla|dostępn[yae]|dostupn[éýá]|διαθέσιμο|tersedia|доступ(?:ен|но)"
)
_UNAVAILABLE = phrases(
    "unavailable|indisponibles?|indisponível|indisponibil|niedostępn[yae]|nedostupn[éýá]"
    "|недоступ(?:ен|но)|отсутствует"
)
_OF_THE_THING = phrases(
    "(?:this |the )?(?:item|product)|is|are|currently|temporarily|now|online|only|sorry|again|still"
    "|no longer|yet|(?:dieser )?artikel|ist|derzeit|zurzeit|momentan|aktuell|leider|sofort|mehr"
    "|noch|wieder|produit|article|actuellement|temporairement|producto?|actualmente|temporalmente|ya"
    "|produto|prodotto|subito|attualmente|al momento|momenteel|tijdelijk|direct|chwilowo|produkt"
    "|товар|временно|άμεσα|units?|pieces?|stück"
)
_NOT = phrases(
    "not|no|none|isn['’]t|nicht|kein\\w*|pas|plus|non|não|niet|geen|ikke|inte|ej|ei|nie|není|nu"
    "|nincs|нет|не|немає|няма|μη|לא|אין|tidak"
)
# A sentence with one of these tells of stock that is yet to come.
_LATER = phrases(
    "when|once|if|notify|notified|alert|e-?mail|soon|will|expected|due|back in stock (?:on|in|by)"
    "|(?:in stock|available) (?:on|from) (?:\\d|[a-z]+ \\d)|wenn|sobald|bald|benachrichtig\\w+"
    "|demnächst|voraussichtlich|(?:wieder \\w+|lieferbar|verfügbar) ab|ab \\d\\S+ wieder|quand"
    "|lorsqu\\w*|dès qu\\w*|bientôt|prévenez|prévenir|alertez|cuando|av[ií]s[ae]\\S*|pronto"
    "|próximamente|quando|avvisami|presto|em breve|zodra|wanneer|binnenkort|när|når|snart|kun|gdy"
    "|kiedy|powiadom|až|când|когда|сообщить|скоро|gelince|通知|お知らせ|알림"
)
_NOTIFY = phrases(
    "notify me|e-?mail me when|benachrichtigen|prévenez-moi|avísame|avise-me|avvisami"
)
_BUY = phrases(
    "add to (?:your |my )?(?:shopping )?(?:cart|basket|bag|trolley)|buy (?:it )?now"
    "|in den (?:warenkorb|einkaufswagen)"
    "|jetzt kaufen|ajouter au panier|(?:añadir|agregar) a(?:l carrito| la cesta)|comprar"
    "|adicionar ao carrinho|aggiungi al carrello|in (?:winkelwagen|winkelmand)|lägg i varukorg\\w*"
    "|læg i kurv|legg i handlekurv\\w*|lisää ostoskoriin|do koszyka|do košík[ua]"
    "|adaug[aă] [îi]n co[sș]|koupit|kúpiť|купить"
    "|kosárba|sepete ekle|в корзину|купити|加入购物车|加入購物車|カートに入れる|장바구니"
)
_STOCK_LABEL = phrases(
    "(?:stock|bestand|lagerbestand|voorraad|estoque|existencias|库存|在庫数?)(?=:)"
)
_OF_ANY_LINE = phrases(
    "availability|stock|status|left|more|than|for|verfügbarkeit|lieferbarkeit|nur|disponibilité|de"
    "|en|disponibilidade?|disponibilità|beschikbaarheid|dostępność|наличие"
)
_SENTENCE_END = lazy(r"(?<=[^\W\d]{3})\. |[!?。|•·] ?| [-–—/] |(?<!:)\t")
_NO = lazy(r"[:\s(]+(?:no|nein|non|não|nee|нет|0)\b")
_NUMBER = lazy(r"(?<![\d.,$€£])\d{1,6}(?![.,:]?\d| ?[$€£%])")
_COUNT_AFTER = lazy(r"[\s:(,]*(?:only |noch |nur )?(\d{1,6})\+?(?:\)|$| (?:avail|left|st|pc|un))")
_COUNT_BEFORE = lazy(r"(?<![\d.,$€£])(\d{1,6})\+? (?:\w+ )?$")
_WORDS = lazy(r"[^\W\d_]+")


def stock_of(content: Content) -> Stock | None:
    """A list of products, sizes or branches is in stock if any of them is, whatever their order."""
    lines = content.lines
    entries = [item for item in content.items if item.link or len(item.cells) > 1]
    inside = {at for item in entries for at in range(item.start, item.end)}
    if len(entries) < 2 or stock_in([line for at, line in enumerate(lines) if at not in inside]):
        return stock_in(lines)
    stocks = filter(None, (stock_in(lines[item.start : item.end]) for item in entries))
    # A buy box may be a list too, and then its button is no entry that is in stock.
    stated = (each for each in stocks if not _BUY.search(each.text.lower()))
    return max(stated, key=lambda each: each.in_stock, default=None) or stock_in(lines)


def stock_in(lines: Sequence[Line]) -> Stock | None:
    """The first plain statement decides. A button or an offer to write counts only without one."""
    hints = []
    for sentence, is_disabled in _sentences(lines):
        lowered = sentence.lower()
        said = _IN_STOCK.search(lowered) or _STOCK_LABEL.search(lowered) or _available(lowered)
        is_later = _LATER.search(lowered)
        if _is_sold_out(lowered):
            return Stock(False, sentence)
        if said and not is_later and (stock := _stated(sentence, said)):
            return stock
        if _NOTIFY.search(lowered) or (is_later and (said or _AVAILABLE.search(lowered))):
            hints.append(Stock(False, sentence))
        elif _BUY.search(lowered) and not is_disabled:
            hints.append(Stock(True, sentence))
    return max(hints, key=lambda hint: hint.in_stock, default=None)


def has_disabled_button(lines: Sequence[Line]) -> bool:
    return any(is_disabled and _BUY.search(text.lower()) for text, is_disabled in _sentences(lines))


def is_stock_line(text: str) -> bool:
    stock = stock_in([Line(text)])
    return stock is not None and not _BUY.search(stock.text.lower())


def words_beside_stock(text: str) -> set[str]:
    """Those that say whose stock a line tells of, as in "Audiobook sold out"."""
    rest = text.lower()
    for each in (_SOLD_OUT, _IN_STOCK, _UNAVAILABLE, _AVAILABLE, _OF_THE_THING, _NOT, _OF_ANY_LINE):
        rest = each.sub(" ", rest)
    return {*_WORDS.findall(rest)}


def is_buy_button(text: str) -> bool:
    return _BUY.search(text.lower()) is not None


def says_sold_out(text: str) -> bool:
    stock = stock_in([Line(line) for line in text.split("\n")])
    return stock is not None and not stock.in_stock


def _sentences(lines: Sequence[Line]) -> Iterator[tuple[str, bool]]:
    for line in lines:
        is_disabled = any(state.startswith("disabled") for state in line.states)
        text = plain(line.text)
        for state in line.states:
            if state.startswith(f"{STRUCK}: "):
                text = text.replace(state.partition(": ")[2], "", 1)
        for sentence in _SENTENCE_END.split(text):
            if 0 < len(sentence) <= _LONGEST_SENTENCE:
                yield sentence.replace("\t", " ").strip(), is_disabled


def _is_sold_out(sentence: str) -> bool:
    if found := _SOLD_OUT.search(sentence):
        return not re.search(
            r"\b(?:not|if|until|before|nicht|hasta|jusqu)", sentence[: found.start()]
        )
    found = _UNAVAILABLE.search(sentence)
    return found is not None and _is_of_the_thing(sentence, found)


def _available(sentence: str) -> re.Match[str] | None:
    found = _AVAILABLE.search(sentence)
    return found if found and _is_of_the_thing(sentence, found) else None


def _is_of_the_thing(sentence: str, found: re.Match[str]) -> bool:
    rest = f"{sentence[: found.start()].rpartition(':')[2]} {sentence[found.end() :]}"
    return not _WORDS.search(_NOT.sub("", _OF_THE_THING.sub("", rest)))


def _stated(sentence: str, said: re.Match[str]) -> Stock | None:
    before, after = said.string[: said.start()], said.string[said.end() :]
    counted = _NUMBER.search(said[0])
    beside = _COUNT_AFTER.match(after) or _COUNT_BEFORE.search(before)
    count = int(counted[0]) if counted else int(beside[1]) if beside else None
    if said.re.pattern == _STOCK_LABEL.pattern and count is None:
        return None
    is_denied = _NOT.search(" ".join(before.split()[-3:])) or _NO.match(after)
    return Stock(not is_denied and count != 0, sentence, count)
