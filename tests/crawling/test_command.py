"""`pagequilt crawl`, as a process."""

import asyncio
import json
import os
import pty
import signal
import subprocess
import sys
import termios
import threading
from contextlib import suppress

import pytest

from tests.crawling.crawls import publish_graph, publish_tree, word_for
from tests.support.site import document
from tests.support.waiting import eventually

STATIC = ("--mode", "static")


async def test_it_prints_json_lines_beside_a_server_and_leaves_nothing(command_line, runtime, site):
    publish_graph(site, {"/": ["/a"]})
    run = command_line.run

    # `runtime` holds the data folder, as a running server does.
    status, lines, messages = await asyncio.to_thread(run, site.url, "--json", *STATIC)

    assert (status, messages) == (0, "Crawled 2 pages in mode static.\n")
    assert {"url", "final_url", "status", "title", "text", "hidden_text"} <= {*lines[0]}
    assert [(link["url"], link["visible"]) for link in lines[0]["links"]] == [
        (f"{site.origin}/a", True)
    ]
    assert [*command_line.folder.iterdir(), *command_line.states()] == []

    site.publish(document("", "New \x1b[31mtitle"))
    _, lines, _ = await asyncio.to_thread(run, site.url, *STATIC)
    assert lines == [f"200  {site.url}  New  [31mtitle"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
async def test_the_same_command_resumes(command_line, site, ending):
    gate = threading.Event()
    url = publish_tree(site, 150, lambda number: number < 60 or gate.wait(120))
    process = command_line.start(url, "--json", *STATIC)
    await eventually(lambda: any(site.requests_for(f"/n?{n}") for n in range(60, 150)))

    process.send_signal(ending)
    _, messages = process.communicate(timeout=100)
    gate.set()
    status, lines, _ = command_line.run(url, "--json", *STATIC)

    assert ending == signal.SIGKILL or (process.returncode, "resume" in messages) == (130, True)
    assert status == 0
    assert sorted(line["title"] for line in lines) == sorted(map(word_for, range(150)))
    assert len(site.requests_for("/n?0")) == 1


async def test_two_equal_commands_run_side_by_side_with_a_progress_bar(command_line, site):
    both_there = threading.Barrier(2, timeout=120)
    url = publish_tree(site, 5, lambda number: number or both_there.wait())
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))

    processes = [command_line.start(url, "--json", *STATIC, stderr=terminal) for _ in range(2)]
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # which is how a terminal ends
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)

    assert [len(process.communicate()[0].splitlines()) for process in processes] == [5, 5]
    assert b" pages/s" in shown


def test_a_kept_crawl_gives_more_files_without_more_requests(command_line, site):
    publish_graph(site, {"/": ["/a"]})
    crawl = (site.url, *STATIC, "--keep", "state")
    assert command_line.run(*crawl, "--report", "r.json", "--csv", "p.csv")[0] == 0

    status, lines, _ = command_line.run(*crawl, "--warc", "w.gz", "--extract-selector", "title")

    assert (status, lines) == (0, [f"{site.url}\tPage /", f"{site.origin}/a\tPage /a"])
    assert len(site.requests_for("/")) == 1
    assert json.loads((command_line.folder / "r.json").read_text())["crawl"]["pages"] == 2
    assert (command_line.folder / "w.gz").stat().st_size


@pytest.mark.parametrize(
    ("options", "variables", "complaint"),
    [
        (("--max-pages", "0"), {}, "--max-pages"),
        (("--report", "no/such/r.html"), {}, "folder does not exist"),
        (("--extract-pattern", "("), {}, "regular expression"),
        (STATIC, {"PAGEQUILT_ALLOW_NETWORKS": ""}, "PAGEQUILT_ALLOW_NETWORKS"),
    ],
)
def test_a_crawl_that_cannot_work_says_why(command_line, site, options, variables, complaint):
    status, _, messages = command_line.run(site.url, *options, **variables)

    assert (status, site.requests, command_line.states()) == (1, [], [])
    assert complaint in messages
    assert "Traceback" not in messages


def test_a_crawl_fails_only_if_all_its_pages_do(command_line, site):
    status, lines, _ = command_line.run(f"{site.origin}/gone", "--json", *STATIC)
    assert (status, [line["status"] for line in lines]) == (1, [404])

    site.publish(document("<a href=/gone>Gone</a>"))
    status, lines, _ = command_line.run(site.url, "--json", *STATIC)
    assert (status, [line["status"] for line in lines]) == (0, [200, 404])


def test_a_plain_crawl_starts_without_the_engine_of_checks():
    script = "import sys, pagequilt_launcher.crawling.session; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert "pagequilt_crawler.analysis" in loaded
    assert not {"pagequilt.engine.following", "pagequilt.engine.content"} & {*loaded}
