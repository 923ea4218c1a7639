"""How events reach subscribers."""

from pagequilt.settings.group import SettingsGroup


class DeliverySettings(SettingsGroup):
    delivery_timeout: float = 15.0
