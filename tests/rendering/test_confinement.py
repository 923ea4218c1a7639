"""What the browser's processes can reach of the service that starts them."""

import os

import anyio
import pytest

from pagequilt.errors import FetchError
from pagequilt_fetcher.browser import confinement
from tests.rendering.browsing import open_renderer
from tests.rendering.test_lifecycle import browser_processes
from tests.support.browser import require_browser

# As Chromium does in a container that may not make user namespaces.
WITHOUT_NAMESPACES = """#!/bin/sh
case "$*" in *--no-sandbox*) ;; *) echo 'No usable sandbox!' >&2; exit 1;; esac
"""
needs_landlock = pytest.mark.skipif(
    not confinement.landlock_version(), reason="needs a kernel with Landlock"
)


def program_in(folder, script):
    program = folder / "chromium"
    program.write_text(WITHOUT_NAMESPACES + script)
    program.chmod(0o755)
    return str(program)


async def test_pages_run_without_privilege_or_the_services_environment(site, monkeypatch):
    monkeypatch.setenv("DATABASE_PASSWORD", "hush")
    async with open_renderer(browser=require_browser()) as renderer:
        await renderer.render(site.publish("Fine"), session="kept")

        keeper, *_ = browser_processes()
        assert "DATABASE_PASSWORD" not in keeper.environ()
        page, *_ = browser_processes(kind="--type=renderer")
        status = await anyio.Path(f"/proc/{page.pid}/status").read_text()
        assert "NoNewPrivs:\t1" in status
        assert f"CapEff:\t{0:016}" in status


@needs_landlock
async def test_a_page_is_rendered_where_chromium_has_no_sandbox_of_its_own(site, tmp_path):
    program = program_in(tmp_path, f'exec {require_browser()} "$@"')
    async with open_renderer(browser=program) as renderer:
        page = site.publish("<body><script>document.body.append('Drawn')</script>")
        assert (await renderer.render(page)).text == "Drawn"


@needs_landlock
async def test_there_the_browser_can_read_neither_the_key_nor_the_settings(site, tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "key").write_text("hush")
    files = {"key": data / "key", "settings": f"/proc/{os.getpid()}/environ", "shell": "/bin/sh"}
    script = "".join(
        f"head -c1 {path} >/dev/null 2>&1 && printf '[{name}]' >&2\n"
        for name, path in files.items()
    )
    async with open_renderer(browser=program_in(tmp_path, script), data=data) as renderer:
        with pytest.raises(FetchError, match=r"did not start: \[shell\]$"):
            await renderer.render(site.url)


def test_without_any_sandbox_the_browser_is_not_started(tmp_path, monkeypatch):
    monkeypatch.setattr(confinement, "landlock_version", lambda: 0)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(os, "execv", lambda *_: pytest.fail("started"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))

    with pytest.raises(SystemExit, match=confinement.NO_SANDBOX):
        confinement.main("landlock", str(tmp_path), "1080", "/bin/true")
