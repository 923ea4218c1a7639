"""How events reach subscribers."""

from pydantic import Field

from pagequilt.settings.group import SettingsGroup


class DeliverySettings(SettingsGroup):
    delivery_timeout: float = Field(
        default=15.0,
        gt=0,
        description="Seconds that a webhook's receiver or the mail server has to answer.",
    )
    delivery_retry_seconds: float = Field(
        default=1.0,
        gt=0,
        description="The wait after a first failed delivery; it doubles with each, up to an hour.",
    )
    delivery_patience_hours: float = Field(
        default=72.0,
        gt=0,
        description="Hours without one successful delivery before a failing subscription pauses.",
    )
    delivery_log_days: float = Field(
        default=14.0, gt=0, description="How many days the delivery log keeps an attempt."
    )
    max_subscriptions: int = Field(
        default=50, ge=0, description="How many subscriptions a user may have."
    )
    max_feeds: int = Field(default=200, ge=0, description="How many feeds a user may have.")
