"""Pages and browsers that hang or die."""

import asyncio
import signal
import sys
import threading
from contextlib import suppress

import psutil
import pytest

from pagequilt.errors import FetchError
from tests.rendering.browsing import open_renderer
from tests.support.browser import require_browser
from tests.support.site import Answer, document
from tests.support.waiting import eventually

SERVICE = """
import asyncio, sys
from tests.rendering.browsing import open_renderer

async def main():
    async with open_renderer() as renderer:
        await renderer.render(sys.argv[1], session="kept")
        print("rendered", flush=True)
        await asyncio.sleep(300)

asyncio.run(main())
"""


def browser_processes(parent=None, kind=""):
    found = []
    for keeper in psutil.Process(parent).children():
        with suppress(psutil.Error):
            if "pagequilt-browser" in keeper.cmdline():
                found += [keeper, *keeper.children(recursive=True)]
    return [process for process in found if is_alive(process, kind)]


def is_alive(process, kind=""):
    try:
        return process.status() != psutil.STATUS_ZOMBIE and kind in " ".join(process.cmdline())
    except psutil.Error:
        return False


def bytes_held(process):
    try:
        return process.memory_full_info().pss
    except psutil.Error:
        return 0  # a closed tab's, on its way out


def signal_all(processes, number):
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)


@pytest.fixture
def hanging(site):
    """A URL that is never answered."""
    over = threading.Event()
    yield site.publish(lambda _: over.wait() and Answer(), "/hang")
    over.set()


async def test_without_a_browser_the_error_says_how_to_get_one(site):
    async with open_renderer(browser="/no/such/chromium") as renderer:
        assert not renderer.available
        with pytest.raises(FetchError, match="apt-get install chromium-headless-shell"):
            await renderer.render(site.url)


async def test_a_browser_that_cannot_start_says_why(site, tmp_path):
    program = tmp_path / "chromium"
    program.write_text("#!/bin/sh\necho 'libnss3.so is missing' >&2\n")
    program.chmod(0o755)
    async with open_renderer(browser=str(program)) as renderer:
        with pytest.raises(FetchError, match=r"did not start: libnss3\.so is missing"):
            await renderer.render(site.url)


async def test_pages_that_never_finish_end_by_the_deadline(site, hanging):
    spinning = site.publish("<script>for(;;);</script>", "/spin")
    blocked = site.publish("<script src=/hang></script>Never parsed", "/blocked")
    waiting = site.publish(
        "<p><script>fetch('/hang');requestAnimationFrame(()=>document.body.append('Shown'))</script>",
        "/waiting",
    )

    async with open_renderer(render_timeout=20) as renderer:
        renders = (
            renderer.render(url, session="s") for url in (waiting, hanging, spinning, blocked)
        )
        busy, *stuck = await asyncio.gather(*renders, return_exceptions=True)

        assert [error.code for error in stuck] == ["timeout"] * 3
        assert (busy.text, busy.settled) == ("Shown", False)
        assert (await renderer.render(site.publish("Fine"), session="s")).text == "Fine"


async def test_a_crashed_tab_fails_its_page_and_a_crashed_browser_none(site):
    arrived, release = threading.Event(), threading.Event()
    site.publish(lambda _: arrived.set() or (release.wait() and Answer("Done")), "/part")
    site.publish("<script>fetch('/part').then(r=>r.text()).then(t=>document.write(t))</script>")

    async with open_renderer() as renderer:
        rendering = asyncio.create_task(renderer.render(site.url))
        await eventually(arrived.is_set)
        signal_all(browser_processes(kind="--type=renderer"), signal.SIGKILL)
        with pytest.raises(FetchError, match="crashed its tab"):
            await rendering

        arrived.clear()
        rendering = asyncio.create_task(renderer.render(site.url))
        await eventually(arrived.is_set)
        signal_all(browser_processes()[1:], signal.SIGKILL)
        release.set()
        assert (await rendering).text == "Done"


@pytest.mark.long
async def test_a_frozen_browser_is_replaced(site):
    async with open_renderer(render_timeout=10) as renderer:
        await renderer.render(site.publish("Fine"))
        frozen = browser_processes()[1:]
        signal_all(frozen, signal.SIGSTOP)

        with pytest.raises(FetchError, match="did not finish"):
            await renderer.render(site.url)
        assert (await renderer.render(site.url)).text == "Fine"
        await eventually(lambda: not any(map(is_alive, frozen)))


async def test_the_browser_runs_only_while_it_is_needed(site, hanging):
    async with open_renderer(browser_idle_seconds=0.1) as renderer:
        assert not browser_processes()
        abandoned = asyncio.create_task(renderer.render(hanging))
        await eventually(lambda: site.requests)
        first = browser_processes()
        abandoned.cancel()
        await eventually(lambda: not any(map(is_alive, first)))

        assert (await renderer.render(site.publish("Again"))).text == "Again"
        second = browser_processes()
    await eventually(lambda: not any(map(is_alive, second)))


async def test_not_even_a_frozen_browser_outlives_a_killed_service(site, tmp_path, monkeypatch):
    require_browser()
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    service = await asyncio.create_subprocess_exec(
        sys.executable, "-c", SERVICE, site.publish("Fine"), stdout=asyncio.subprocess.PIPE
    )
    try:
        assert await service.stdout.readline() == b"rendered\n"
        processes = browser_processes(service.pid)
        assert len(processes) > 2
        signal_all(processes[1:], signal.SIGSTOP)
    finally:
        service.kill()
        await service.wait()

    await eventually(lambda: not any(map(is_alive, processes)))
    assert not list(tmp_path.glob("pagequilt-browser-*"))


@pytest.mark.long
@pytest.mark.timeout(1200)
async def test_memory_levels_off_over_500_renders_of_which_some_hang(site, hanging):
    rows = "<script>for(let n=0;n<500;n++)document.write(`<p><a href=/${n}>Row ${n}</a>`)</script>"
    site.publish(document(rows))
    spinning = site.publish("<script>for(;;);</script>", "/spin")
    memory = []

    async with open_renderer(render_timeout=15) as renderer:
        for batch in range(10):
            urls = [spinning if batch % 2 else hanging, *(f"{site.url}?{n}" for n in range(49))]
            renders = (
                renderer.render(u, session="s" if n % 5 else None) for n, u in enumerate(urls)
            )
            stuck, *pages = await asyncio.gather(*renders, return_exceptions=True)
            assert stuck.code == "timeout"
            assert [len(page.links) for page in pages] == [500] * 49
            await eventually(lambda: len(browser_processes(kind="--type=renderer")) <= 4)
            memory.append(sum(map(bytes_held, [psutil.Process(), *browser_processes()])) // 2**20)

    print("MB after each 50 renders:", memory)
    assert max(memory[5:]) < max(memory[:5]) * 1.25
