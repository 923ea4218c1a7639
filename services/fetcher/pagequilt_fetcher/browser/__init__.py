"""Renders pages in headless Chromium, to record what a visitor sees."""

from pagequilt.web.rendered import Link, Redirect, Rendered
from pagequilt_fetcher.browser.program import find_browser
from pagequilt_fetcher.browser.renderer import Renderer

__all__ = ["Link", "Redirect", "Rendered", "Renderer", "find_browser"]
