"""How pages are rendered."""

from pagequilt.settings.group import SettingsGroup


class BrowserSettings(SettingsGroup):
    browser: str | None = None
    render_concurrency: int = 4
