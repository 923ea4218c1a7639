"""Chromium for the tests: found, or installed where that is possible."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

from pagequilt_fetcher.browser.program import find_browser, how_to_install

# For a browser that a test drives itself, such as through Playwright.
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


def require_browser():
    """The path of Chromium. Without one the test is skipped, or fails when CI=true."""
    if program := _find_or_install():
        return program
    reason = how_to_install(os.environ.get("PAGEQUILT_BROWSER"))
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


@cache
def _find_or_install():
    configured = os.environ.get("PAGEQUILT_BROWSER")
    if configured or os.geteuid() != 0 or not shutil.which("apt-get"):
        return find_browser(configured)
    # Test processes that start together install it once.
    with Path(tempfile.gettempdir(), "pagequilt-browser.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not find_browser():
            _apt_get("update")
            _apt_get("install", "--no-install-recommends", "chromium-headless-shell")
    return find_browser()


def _apt_get(*arguments):
    subprocess.run(
        ["apt-get", "-qq", "--yes", "-o", "DPkg::Lock::Timeout=120", *arguments],
        env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"},
        check=False,
    )
