"""Words that name nothing, in the commonest languages of the web."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MONTHS = (
    "jan(?:uary|uar|vier|uari|eiro)?|feb(?:ruary|ruar|rero|braio|ruari)?|mar(?:ch|s|zo|ço)?"
    "|apr(?:il|ile)?|may|jun(?:e|i|io|ho)?|jul(?:y|i|io|ho)?|aug(?:ust|ustus)?"
    "|sept?(?:ember|embre|iembre)?|o[ck]t(?:ober|obre|ubre)?|nov(?:ember|embre|iembre|embro)?"
    "|d[eé][cz](?:ember|embre|embro)?|märz|ma[ij]o?|février|avril|juin|juillet|août|enero|abril"
    "|mayo|agosto|diciembre|gennaio|maggio|giugno|luglio|settembre|ottobre|dicembre|maart|mei"
    "|fevereiro|setembro|outubro|января|февраля|марта|апреля|мая|июня|июля|августа|сентября"
    "|октября|ноября|декабря"
)
WEEKDAYS = (
    "(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch"
    "|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|lunes|martes|miércoles|jueves|viernes|sábado"
    "|domingo|(?:lune|marte|mercole|giove|vener)dì|sabato|domenica"
    "|(?:maan|dins|woens|donder|vrij|zater|zon)dag|(?:segunda|terça|quarta|quinta|sexta)-feira"
)
SHORT_DAYS = "mon|tues?|wed|thu|thurs|fri|sat|sun|mo|di|mi|do|fr|sa|so|lun|mer|jeu|ven|sam|dim"
BESIDE_A_TIME = _words("at um à a las alle om today heute hoy oggi aujourd hui v version release")

# A label, or a part of a title, that is made of these alone could stand beside any price.
SALES_TALK = _words(
    "price prices now only just from sale deal offer special new off hot clearance reduced "
    "limited bestseller free in out sold flash preis preise jetzt nur ab angebot "
    "sonderangebot neu reduziert aktion kaufen prix promo promotion soldes nouveau maintenant "
    "offre precio precios oferta ahora nuevo rebajas desde prezzo offerta ora nuovo saldi preço "
    "agora novo prijs nu aanbieding nieuw cena promocja pris rea цена скидка акция 価格 价格 가격 "
    "セー ール"
)
# These may be part of it, but alone they name something.
SALES_FILLERS = _words(
    "our your current save today discount time best online shipping delivery of the day stock "
    "buy left back on unser heute rabatt de l"
)
FILLERS = _words(
    "number no of the in on at per to for and total count anzahl zahl der die das im gesamt "
    "nombre de du des la le les número del el numero di "
)
BUYING = (
    "add to (?:cart|bag|basket|trolley)|buy now|warenkorb|panier|carrito|cesta|carrello|carrinho"
    "|winkelwagen|koszyka|košík|varukorg|корзину|купить|カートに|购物车|장바구니"
)
# What a shop calls a product's own code. A model's number is shared by its colours and sizes.
CODES = (
    r"sku|upc|ean(?:-?13)?|gtin|isbn(?:-?1[03])?|asin|ref(?:erence|erencia|erência)?|réf(?:érence)?"
    r"|(?:item|product|article|stock|catalog(?:ue)?) ?(?:code|number|no|id|#)"
    r"|art(?:ikel)?\.?[- ]?(?:nummer|nr)|bestell-?(?:nummer|nr)|varenummer|tuotekoodi|tootekood"
    r"|code (?:article|produit)"
    r"|c[oó]d(?:igo|ice)? (?:de |do )?(?:produc?to|produs|prodotto|articolo)"
    r"|k[oó]d produktu|артикул|код товара|商品(?:番号|コード|编号)|品番|货号|상품코드"
)
