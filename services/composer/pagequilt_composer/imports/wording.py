"""A watch's settings as a report names them."""

from pagequilt.durations import DAY, HOUR, MINUTE
from pagequilt.engine.shortening import shorten
from pagequilt.plurals import counted
from pagequilt.records.imports import Chain, WantedAlert


def interval_in_words(seconds: float) -> str:
    for size, unit in ((DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")):
        if seconds % size == 0:
            return counted(int(seconds // size), unit).removeprefix("1 ")
    return counted(round(seconds), "second")


def filter_in_words(chain: Chain) -> str:
    if not chain or chain[0].kind == "product":
        return "The price and stock" if chain else "The whole page"
    return "The filter " + ", then ".join(shorten(each.expression, 120) for each in chain)


def alert_in_words(wanted: WantedAlert) -> str:
    conditions = wanted.conditions
    threshold, movement = conditions.threshold, conditions.movement
    words = [
        threshold and f"{threshold.direction} {round(threshold.value, 5):.12g}",
        movement and f"a move of {movement.percent:g}% or more" * bool(movement.percent),
        movement and "a new price" * (not movement.percent),
        conditions.back_in_stock and "back in stock",
        conditions.contains and f"“{conditions.contains}”",
    ]
    otherwise = "any change in stock" if wanted.role == "stock" else "any change"
    return " and ".join(each for each in words if each) or otherwise
