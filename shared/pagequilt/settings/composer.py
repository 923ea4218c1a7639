"""How people reach the API and the screens."""

from pydantic import SecretStr

from pagequilt.settings.group import SettingsGroup


class ComposerSettings(SettingsGroup):
    host: str = "127.0.0.1"
    port: int = 8080
    public_url: str | None = None
    admin_token: SecretStr | None = None
