"""When changedetection.io tells of a change, as the conditions of alerts."""

import re

from pagequilt.records.imports import Filter
from pagequilt.records.subscriptions import Conditions, Movement, Threshold
from pagequilt_composer.http.bodies import MAX_TITLE
from pagequilt_composer.imports.readers.changedetection_settings import (
    Condition,
    Restock,
    SavedWatch,
    Tag,
)
from pagequilt_composer.imports.watches import Trigger, Watch

PATTERN = re.compile(r"/(.*)/([a-z]*)")
_MOST_PHRASES = 10  # each is an alert of its own
_HAIR = 1e-6  # turns "below" into "at most"
_TELLS_MORE = "pagequilt has no such condition, so it tells of other changes too."


def take_restock(watch: Watch, saved: SavedWatch, tags: list[Tag]) -> None:
    usual = "in_stock_only" if saved.in_stock_only else "all_changes"
    settings = saved.restock_settings or Restock(
        in_stock_processing=usual, follow_price_changes=True
    )
    if tag := next((each for each in tags if each.overrides_watch), None):
        settings = tag.processor_config_restock_diff or tag.restock_settings or Restock()
    watch.picks = [[Filter(kind="product")]]
    if settings.price_change_threshold_percent and (
        settings.price_change_min or settings.price_change_max
    ):
        why = "With a limit too, a price that crept past the limit would never be told of."
        watch.leave("The least change in percent", why)
    watch.triggers = [Trigger(each, "price") for each in _price_conditions(settings)]
    if settings.in_stock_processing != "off":
        only_back = settings.in_stock_processing == "in_stock_only"
        watch.triggers.append(Trigger(Conditions(back_in_stock=only_back), "stock"))


def _price_conditions(settings: Restock) -> list[Conditions]:
    """There, a price between the two limits is no news."""
    if not settings.follow_price_changes:
        return []
    percent = max(settings.price_change_threshold_percent, 0)
    limits = [
        Threshold(direction="below", value=settings.price_change_min),
        Threshold(direction="above", value=settings.price_change_max),
    ]
    return [Conditions(threshold=each) for each in limits if each.value] or [
        Conditions(movement=Movement(direction="either", percent=percent))
    ]


def take_conditions(watch: Watch, saved: SavedWatch) -> None:
    rules = [each for each in saved.conditions if each.field and each.field != "None"]
    likes = [_like(each) for each in rules]
    if saved.conditions_match_logic == "ANY" and rules and all(likes):
        watch.triggers = [Trigger(Conditions.model_validate(like)) for like in likes]
        return
    joined: dict[str, object] = {}
    for rule, like in zip(rules, likes, strict=True):
        if saved.conditions_match_logic != "ANY" and like and joined.keys().isdisjoint(like):
            joined |= like
        else:
            watch.leave(f"The condition {rule.field} {rule.operator} {rule.value}", _TELLS_MORE)
    watch.triggers = [Trigger(Conditions.model_validate(joined))]


def _like(rule: Condition) -> dict[str, object]:
    value = rule.value.strip()
    if rule.field == "page_filtered_text" and rule.operator == "in" and 0 < len(value) <= MAX_TITLE:
        return {"contains": value}
    shifts = {"<": 0, ">": 0, "<=": _HAIR, ">=": -_HAIR}
    is_number = re.fullmatch(r"-?\d{1,15}(?:\.\d+)?", value)
    if rule.field == "extracted_number" and rule.operator in shifts and is_number:
        limit = round(float(value) + shifts[rule.operator], 6)
        is_below = "<" in rule.operator
        return {"threshold": Threshold(direction="below" if is_below else "above", value=limit)}
    return {}


def take_phrases(watch: Watch, phrases: list[str]) -> None:
    """Any one is enough. So if one cannot come, none may, or its changes would be missed."""
    if not phrases:
        return
    are_plain = not any(PATTERN.fullmatch(each) or len(each) > MAX_TITLE for each in phrases)
    is_free = not any(trigger.conditions.contains for trigger in watch.triggers)
    if are_plain and is_free and len(phrases) <= _MOST_PHRASES:
        watch.triggers = [
            Trigger(trigger.conditions.model_copy(update={"contains": phrase}))
            for trigger in watch.triggers
            for phrase in phrases
        ]
    else:
        watch.leave(f"Waiting for {', '.join(phrases)}", _TELLS_MORE)
