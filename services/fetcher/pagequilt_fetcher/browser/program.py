"""Finding Chromium."""

import shutil

# The headless shell comes first: it renders a page for half the CPU of the full browser.
_NAMES = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    # On macOS they are not on PATH.
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def find_browser(configured: str | None = None) -> str | None:
    names = (configured,) if configured else _NAMES
    return next(filter(None, map(shutil.which, names)), None)


def how_to_install(configured: str | None = None) -> str:
    fault = (
        f"PAGEQUILT_BROWSER names {configured}, which is not a program."
        if configured
        else "Rendering needs Chromium, and none was found."
    )
    return (
        f"{fault} Install it (on Debian: apt-get install chromium-headless-shell), "
        "or set PAGEQUILT_BROWSER to the path of any Chromium or Chrome."
    )
