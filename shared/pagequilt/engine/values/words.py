"""What shops write around a number, in the major languages. Each string is a regular expression."""

import re

from pagequilt.engine.values.patterns import lazy

_LETTER = "a-zà-ɏа-ӿ"  # of scripts that put spaces between words


def phrases(alternatives: str) -> re.Pattern[str]:
    """Matches any of them as whole words, in lower-case text."""
    edge = rf"(?:(?<![{_LETTER}])|(?![{_LETTER}]))"
    return lazy(rf"{edge}(?:{alternatives}){edge}")


MONTHS = (
    "jan(?:uary?|vier)?|feb(?:ruary?)?|mar(?:ch|s|zo|ço)?|apr(?:ile?)?|ma[iy]o?|ju[nl][eiy]?o?"
    "|aug(?:ust)?|sept?(?:emb(?:er|re))?|o[ck]t(?:ob(?:er|re))?|nov(?:emb(?:er|re|ro))?"
    "|d[eé][cz](?:emb(?:er|re|ro))?|märz|février|avril|juin|juillet|août|enero|febrero|abril"
    "|agosto|septiembre|octubre|noviembre|diciembre"
)
UNITS = (
    "[kMGT]?Wh?|[kMGT]i?[Bb](?:it|ps)?|[kMG]?Hz|[kcmµ]?m[²³]?|[kmµ]?g|[mc]?[lL]|ms|s|min|h|t|V|A"
    "|hPa|mbar|bar|ppm|p|¢|dB|mph|kph|kn|kt|ft|mi|lbs?|oz|million|billion|trillion|Mio|Mrd"
)
PER = "per|pro|je|par|por|pr\\.?|za|за|a(?= (?:month|year|litre|liter|night))|(?:le|al)(?= kg)"
AFTER_CENTS = "each|ea|per|pro|par|por|incl|inkl|inc|ttc|ht|with|was|only|now"
COUNTS = "reviews?|ratings?|bids?|sold|left|avis|bewertungen|items?"

PRICE = phrases(
    "(?i:prices?|preis|prix|precios?|preço|prezzo|prijs|pris|hinta|hind|cena|cijena|preț|pret|ár"
    "|fiyatı?|harga|giá|цена|ціна|стоимость|τιμή|מחיר|السعر|价格|價格|售价|価格|가격|판매가|ราคา)"
)
VERSION = phrases("versi[oó]n|versione|versão|versie|wersja|версия|ver|release[ds]?|firmware|build")
# Beside a word and a number such as 4.5, these say that the number measures something.
MEASURE = phrases(
    "rat(?:ed?|ing|io)|scored?|stars?|out of|average|avg|mean|total|index|level|magnitude|points?"
    "|temp\\w*|value|price|up|down|by|at|about|around|now|only|high|low|max|min|open|close|bid|ask"
    "|ph|uv|bewertung|sterne|note|étoiles|moyenne|valoración|estrellas|voto|stelle|nota|рейтинг"
)
SALE = phrases(
    "now|sale|(?:special|our|your|current|deal|offer|final|discounted) price|jetzt|angebotspreis"
    "|prix de l.offre"
    "|aktionspreis|sonderpreis|maintenant|prix (?:soldé|réduit|promo)|ahora|precio de oferta|agora"
    "|por(?: apenas)?|ora|adesso|nu|nå|nyt|teraz|nyní|acum|şimdi|сейчас|现价|特价|特価|할인가"
)
# What it costs without the offer, or for members. Alone, it is the price.
REGULAR = phrases(
    "members?|club|clubcard|prime|subscribe|mitglieder\\w*|adhérents?|socios?|会员价?|会員価格"
    "|regular|reg|normal|standard|regulärer|normalpreis|normale|habituel|habitual|ordinarie|ord"
    "|regularna|běžná|обычная|通常価格"
)
WITHOUT_TAX = phrases(
    r"(?:ex|excl|exkl|excluding|without|ohne|zzgl|hors|sin|sem|senza|bez|fără|без|\+)\.? ?"
    "(?:vat|tax|gst|mwst|ust|tva|taxes?|iva|btw|moms|mva|dph|ндс)|netto|ht|iva esclusa|税抜き?|税別"
)
FORMER = phrases(
    "was|were|rrp|m?srp|m\\.?r\\.?p|list(?: price)?|(?:old|original|previous|retail|typical) price"
    "|previously|originally|orig|before|instead of|compare at|valued? at|worth|starting price"
    "|estimate|uvp|statt|vorher|bisher|früher|zuvor|preisempf(?:ehlung)?"
    "|(?:alter|ursprünglicher) preis|au lieu de|avant|ancien prix"
    "|prix (?:conseillé|initial|barré|de référence)|antes|pvpr|pre[cç]i?o (?:anterior|original)"
    "|era|invece di|anziché|prezzo (?:di listino|consigliato|precedente)|adviesprijs|før|förut"
    "|tidigare pris|ennen|było|původně|původní cena|prp|preț vechi|eski fiyat"
    "|было|старая цена|原价|原價|定価|参考価格|정가"
)
# Shops in the EU must give the lowest price of the last 30 days beside an offer.
LOWEST = phrases(
    "lowest|niedrigster|tiefster|günstigster|le plus bas|más bajo|mais baixo|più basso|laagste"
    "|lägsta|laveste|alin|najniższa|nejnižší|najnižšia|cel mai mic|legalacsonyabb"
)
SAVING = phrases(
    "saves?|savings?|saved|discount|coupon|voucher|cash ?back|rebate|reduced by"
    "|sparen|spare|sparst|gespart|ersparnis|rabatt?|gutschein|[ée]conomisez|économie|remise"
    "|réduction|ahorr[aoe]s?|descuento|economize|poupe|desconto|risparmi[ao]?|sconto|bespaart?"
    "|korting|spara?|säästä[t]?|oszczędzasz|zniżka|taniej|ušetříte|sleva|zľava|economisești"
    "|reducere|indirim|скидка|экономия|выгода|знижка|节省|立省|立减|优惠券|割引|値引き?|할인"
)
OFF = phrases("off|引き?|オフ")  # a saving only after the amount
CHARGE = phrases(
    "shipping|delivery|postage|p&p|handling|fees?|deposit|set-?up|surcharge|tax|versand\\w*"
    "|lieferung|lieferkosten|porto|pfand|\\w*gebühr|livraison|frais(?: de port)?|éco-?part\\w*"
    "|envío|envio|entrega|portes|frete|spedizione|consegna|verzend\\w*|bezorg\\w*|frakt|fragt"
    "|leverans|levering|toimitus\\w*|dostaw[ay]|wysyłka|doprava|poštovné|livrare|szállítás|kargo"
    "|доставк[аиу]|משלוח|شحن|运费|運費|送料|配送料|배송비"
)
FREE = phrases(
    "free|incl\\w*|inkl\\w*|gratis|grátis|gratuit[aeo]?|kostenlos\\w*|\\w+frei\\w*|offerte?|fri"
    "|darmowa|zdarma|ücretsiz|бесплатн\\w+|כולל|無料|込み?|免|무료"
)
# Before an amount that is no price of the thing: a limit, or one of several payments.
CONDITION = phrases(
    "over|above|under|up to|spend|orders? (?:of|from)|bestellwert|über|bis zu|dès|au-delà de"
    "|superiore?s? a|acima de|oltre|boven|vanaf een|powyżej|nad|свыше|满"
    "|(?:payments|insta?ll?ments) of|raten (?:à|von|zu)|cuotas(?: sin interés)? de|rate da|fois"
)
MONTHLY = phrases("mtl|monatlich|monthly|mo|month|monat|mois|mes|mês|mese|maand|rate|raten|lunare")
ONLY = phrases("only|just|nur|seulement|s[oó]lo|apenas|slechts|endast|kun|tylko|всего|רק")
# Small words that may stand between such a word and its amount.
FILLER = phrases(
    "you|of|from|for|only|just|an?|extra|costs?|charges?|price|is|at|sie|du|ab|nur|von|für|de|di|da"
    "|la|à|partir|desde|od|от|vanaf|preis|prix|ca"
)
