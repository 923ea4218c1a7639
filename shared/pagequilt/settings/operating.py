"""Where data lives, and what operators see."""

from pathlib import Path

from pydantic import SecretStr

from pagequilt.settings.group import SettingsGroup


class OperatingSettings(SettingsGroup):
    data: Path = Path("pagequilt-data")
    amqp_url: SecretStr | None = None
    mongo_url: SecretStr | None = None
    log_level: str = "info"
