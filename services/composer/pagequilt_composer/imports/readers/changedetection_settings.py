"""The settings of changedetection.io that have a like here, as any of its versions wrote them."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pagequilt.durations import DAY, HOUR, MINUTE


def _lines(given: object) -> object:
    """Old versions have one text where later ones have a list."""
    lines = [given] if isinstance(given, str) else given
    if not isinstance(lines, list):
        return lines
    return [line.strip() if isinstance(line, str) else line for line in lines if str(line).strip()]


Lines = Annotated[list[str], BeforeValidator(_lines), Field(default_factory=list)]


class Section(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """A setting that was never made is null, "", [] or {}, whatever its type."""
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value not in (None, "", [], {})}

    def other(self, name: str) -> Any:
        return (self.model_extra or {}).get(name)


class Duration(Section):
    weeks: float = 0
    days: float = 0
    hours: float = 0
    minutes: float = 0
    seconds: float = 0

    @property
    def total(self) -> float:
        days = 7 * self.weeks + self.days
        return days * DAY + self.hours * HOUR + self.minutes * MINUTE + self.seconds


class Scheduled(Section):
    time_between_check: Duration = Duration()
    minutes_between_check: float = 0
    proxy: str = ""

    @property
    def interval(self) -> float:
        return self.time_between_check.total or self.minutes_between_check * MINUTE


class BrowserStep(Section):
    operation: str = ""
    selector: str = ""
    optional_value: str = Field(default="", repr=False)


class Condition(Section):
    field: str = ""
    operator: str = ""
    value: str = ""


class Restock(Section):
    in_stock_processing: str = "off"
    follow_price_changes: bool = False
    price_change_min: float = 0
    price_change_max: float = 0
    price_change_threshold_percent: float = 0


class Rules(Section):
    """What a watch and a tag both have."""

    title: str = ""
    include_filters: Lines
    subtractive_selectors: Lines
    ignore_text: Lines
    trigger_text: Lines
    notification_urls: Lines
    notification_muted: bool = False
    restock_settings: Restock | None = None


class Tag(Rules):
    url_match_pattern: str = ""
    overrides_watch: bool = False
    processor_config_restock_diff: Restock | None = None


class SavedWatch(Rules, Scheduled):
    url: str = ""
    paused: bool = False
    method: str = "GET"
    headers: dict[str, str | None] = Field(default_factory=dict, repr=False)
    fetch_backend: str = "system"
    processor: str = "text_json_diff"
    time_between_check_use_default: bool = False
    css_filter: Lines
    tag: str = ""  # names, with commas between
    tags: Lines  # uuids
    browser_steps: list[BrowserStep] = Field(default_factory=list)
    conditions: list[Condition] = Field(default_factory=list)
    conditions_match_logic: str = "ALL"
    in_stock_only: bool = True


class ExtraProxy(Section):
    proxy_name: str = ""
    proxy_url: str = Field(default="", repr=False)


class Requests(Scheduled):
    extra_proxies: list[ExtraProxy] = Field(default_factory=list)


class Application(Section):
    all_paused: bool = False
    all_muted: bool = False
    fetch_backend: str = "html_requests"
    global_ignore_text: Lines
    global_subtractive_selectors: Lines
    notification_urls: Lines


class GeneralSettings(Section):
    headers: dict[str, str | None] = Field(default_factory=dict, repr=False)
    requests: Requests = Requests()
    application: Application = Field(default_factory=lambda: Application.model_validate({}))
