"""Which of a block's prices is the one to pay."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

from pagequilt.engine.values import words
from pagequilt.engine.values.model import Figure

_DEEPEST_CUT = 0.2  # a price below this share of another is more likely a charge than an offer
_WORD = re.compile(r"[^\W\d_]")
_DASH = re.compile(r" ?(?:[-–—~〜]|to|bis|à|a|до) ?")
_TIMES = re.compile(r"[x×](?: de| sem juros de)?")  # 3x 86,33 €
_CLAUSE = re.compile(r"[!;|•·]|[,.] (?=\w{4})")


class Standing(IntEnum):
    """How strongly the words around a price say that it is the one to pay."""

    NEVER = 0  # struck out, a former price, a saving, a charge, a limit, an instalment
    ASIDE = 1  # a price by the kilo, without tax, or in brackets
    IN_WORDS = 2
    ALONE = 3  # it opens its line
    LABELLED = 4  # "Price:"
    ON_SALE = 5  # "Now:"


def price_to_pay(figures: Sequence[Figure]) -> tuple[Figure, Standing] | None:
    """None if there is none, or if two have an equal claim."""
    standings = {
        index: standing
        for index, figure in enumerate(figures)
        if figure.currency and (standing := standing_of(figures, index))
    }
    if not standings:
        return None
    _drop_former(figures, standings)
    best = max(standings.values())
    first, *others = [figures[index] for index, each in standings.items() if each == best]
    # The same price in a second currency is no rival.
    if any(each.currency == first.currency and each.number != first.number for each in others):
        return None
    rivals = [figures[index] for index in standings if not figures[index].unit]
    if best < Standing.LABELLED and any(
        each.currency == first.currency and 0 < first.number < _DEEPEST_CUT * each.number
        for each in rivals
    ):
        return None
    return first, best


def standing_of(figures: Sequence[Figure], index: int) -> Standing:
    figure = figures[index]
    last = figures[index - 1] if index and not figure.starts_line else None
    following = figures[index + 1] if index + 1 < len(figures) else None
    label = figure.heading if figure.heading.endswith((":", "：")) else figure.label
    label = _CLAUSE.split(label.lower())[-1].strip()
    after = figure.after.lower()
    if last and last.currency and _WORD.search(label) and _closes_amount(last, figure):
        label = ""  # "$5 off $20": the words are the other's
    if following and following.before == figure.after and not _closes_amount(figure, following):
        after = ""  # "$59 Save $5"

    if figure.is_struck or _is_no_price(label, after):
        return Standing.NEVER
    if figure.after.strip() == "=" or _follows_lowest(figures, index):
        return Standing.NEVER
    if last and _depends_on(last, figure, label):
        return Standing.NEVER
    if _is_aside(figure, label, after):
        return Standing.ASIDE
    if _ends_with(words.SALE, label):
        return Standing.ON_SALE
    if words.PRICE.fullmatch(label.strip(" :：")):
        return Standing.LABELLED
    is_alone = not _WORD.search(words.ONLY.sub("", label)) or _ends_with(words.PRICE, label)
    return Standing.ALONE if is_alone else Standing.IN_WORDS


def is_a_former_label(text: str) -> bool:
    """Such as "Was" or "RRP:". With an amount in it, it is that amount's."""
    return not any(map(str.isdigit, text)) and _ends_with(words.FORMER, text.lower())


def _depends_on(last: Figure, figure: Figure, label: str) -> bool:
    """An instalment, the top of a range, or an amount that is added or taken off."""
    if _DASH.fullmatch(figure.before):
        return bool(last.currency) or last.number > _DEEPEST_CUT * figure.number
    return bool(_TIMES.fullmatch(label) or (last.currency and (label == "+" or figure.number < 0)))


def _closes_amount(figure: Figure, following: Figure) -> bool:
    """Whether the words between two figures tell of the first, as in "+ $4 shipping $59"."""
    is_added = figure.label.endswith("+")
    between = following.before.lower().rstrip()
    is_net = _opens_with(words.WITHOUT_TAX, between) and not between.endswith(":")
    return is_added or is_net or _opens_with(words.OFF, between)


def _follows_lowest(figures: Sequence[Figure], index: int) -> bool:
    """The words "lowest price in 30 days" have a number, which cuts the price's label short."""
    days = figures[index - 1]
    is_period = index > 0 and days.number == 30 and not days.currency
    return (
        is_period
        and figures[index].before.count("\n") < 2
        and bool(words.LOWEST.search(days.label.lower()))
    )


def _is_no_price(label: str, after: str) -> bool:
    if any(_ends_with(each, label) for each in (words.FORMER, words.SAVING, words.CONDITION)):
        return True
    if _ends_with(words.CHARGE, label) and not words.FREE.search(label):
        return not words.WITHOUT_TAX.search(label)
    if _opens_with(words.OFF, after):
        return True
    # "$4 shipping" is a charge, while "$59 Shipping in two days" and "$59 + shipping" are not.
    rest = words.FILLER.sub("", after).strip(" .*!)")
    is_named = any(each.fullmatch(rest) for each in (words.CHARGE, words.SAVING, words.FORMER))
    is_added = label.endswith("+") and words.CHARGE.search(after)
    return bool(is_named or is_added) and not words.FREE.search(after)


def _is_aside(figure: Figure, label: str, after: str) -> bool:
    if figure.unit or figure.number <= 0 or label.endswith(("(", "≈", "~")):
        return True
    if words.WITHOUT_TAX.search(label) or _opens_with(words.WITHOUT_TAX, after):
        return True
    heading = label or figure.heading.lower()
    doubts = (words.CHARGE, words.SAVING, words.FORMER, words.REGULAR, words.MONTHLY)
    is_doubted = any(each.search(heading) for each in doubts) and not words.FREE.search(heading)
    return is_doubted or _opens_with(words.MONTHLY, after)


def _drop_former(figures: Sequence[Figure], standings: dict[int, Standing]) -> None:
    """Of two prices side by side, the higher is the old one, though no strike can be seen."""
    if sum(standing > Standing.ASIDE for standing in standings.values()) < 2:
        return
    indexes = list(standings)
    for left, right in pairwise(indexes):
        between = figures[left + 1 : right + 1]
        gap = "".join(figure.before for figure in between)
        is_pair = (
            min(standings.get(left, 0), standings.get(right, 0)) > Standing.ASIDE
            and figures[left].currency == figures[right].currency
            and all(figure.unit == "%" for figure in between[:-1])
            and not (_WORD.search(gap) or "\t" in gap or "/" in gap)
            and len({figures[index].number for index in indexes}) == 2
        )
        low, high = sorted((left, right), key=lambda index: figures[index].number)
        if is_pair and _DEEPEST_CUT <= figures[low].number / figures[high].number < 1:
            standings[low] = max(standings[low], standings.pop(high))


def _ends_with(phrases: re.Pattern[str], label: str) -> bool:
    rests = (label[found.end() :] for found in phrases.finditer(label))
    return any(not _WORD.search(words.FILLER.sub("", rest)) for rest in rests)


def _opens_with(phrases: re.Pattern[str], after: str) -> bool:
    return bool(phrases.match(after.lstrip(" *(")))
