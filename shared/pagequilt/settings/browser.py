"""How pages are rendered."""

from pydantic import Field

from pagequilt.settings.group import SettingsGroup


class BrowserSettings(SettingsGroup):
    browser: str | None = Field(
        default=None, description="The Chromium program to use, in place of the one on PATH."
    )
    browser_sandbox: bool = Field(
        default=True,
        description="Whether the browser needs a sandbox; turn it off only for pages you trust.",
    )
    browser_idle_seconds: float = Field(
        default=60.0, gt=0, description="Seconds without a render after which the browser stops."
    )
    render_concurrency: int = Field(
        default=4, ge=1, description="How many pages one process renders at once, in each queue."
    )
    render_timeout: float = Field(
        default=40.0,
        gt=0,
        description="Seconds that a render may take; a page still busy halfway is read as it is.",
    )
    render_scrolls: int = Field(
        default=10, ge=0, description="How many times a page that keeps growing is scrolled down."
    )
