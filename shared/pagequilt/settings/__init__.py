"""Settings: each field is the variable PAGEQUILT_<FIELD>, read once by the launcher."""

from collections.abc import Mapping

from pydantic import ValidationError

from pagequilt.errors import InputError
from pagequilt.settings.browser import BrowserSettings
from pagequilt.settings.composer import ComposerSettings
from pagequilt.settings.crawling import CrawlSettings
from pagequilt.settings.delivery import DeliverySettings
from pagequilt.settings.fetching import FetchSettings
from pagequilt.settings.operating import OperatingSettings

PREFIX = "PAGEQUILT_"


class Settings(
    BrowserSettings,
    ComposerSettings,
    CrawlSettings,
    DeliverySettings,
    FetchSettings,
    OperatingSettings,
):
    pass


def read_settings(environment: Mapping[str, str], **overrides: object) -> Settings:
    """An empty variable counts as unset, and so does an override of None."""
    values: dict[str, object] = {
        name.removeprefix(PREFIX).lower(): value.strip()
        for name, value in environment.items()
        if name.startswith(PREFIX) and value.strip()
    }
    values |= {name: value for name, value in overrides.items() if value is not None}
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        faults = (
            f"{PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}"
            if fault["loc"]
            else fault["msg"]
            for fault in error.errors()
        )
        raise InputError("; ".join(faults)) from None
