"""What a report says of all that pages refer to, and of what it did not check."""

import json
from collections import Counter
from itertools import pairwise

import pytest

from tests.crawling.crawls import links_to, path_of
from tests.support.site import document


def broken(report):
    return {
        finding["code"]: sorted(path_of(each["url"]) for each in finding["addresses"])
        for finding in report["findings"]
        if finding["addresses"]
    }


def unchecked(report):
    return {
        each["reason"]: sorted(map(path_of, each["examples"]))
        for each in report["coverage"]["unchecked"]
    }


async def report_of(crawls, url, **plan):
    return await (await crawls.run(url, check_links=True, **plan)).report()


@pytest.mark.parametrize("mode", ["static", "rendered"])
async def test_each_dead_reference_is_a_finding(crawls, site, mode):
    head = """<link rel=canonical href=/moved><link rel=stylesheet href=/dead.css>
        <link rel=stylesheet href=/live.css><script src=/dead.js></script>
        <link rel=preconnect href=/nothing><meta name=robots content=noindex>"""
    body = """<img src=/dead.png srcset="/live.png 1x, /dead@2.png 2x"><img src=/soft.png>
        <p style="background: url('/back.png')" id="größe"><a name=old></a>
        <video src=/dead.mp4></video><a rel=nofollow href=/private>a</a>
        <a rel=nofollow href=/aside#there>b</a><a rel=nofollow href=/aside#not-there>c</a>"""
    body += links_to("/dead.pdf", "/live.pdf#page=2", "#gone", "#gr%C3%B6%C3%9Fe", "#old", "#top")
    body += links_to("#", "/old#here", "/b#nowhere", "/b#:~:text=x", "mailto:a@b", "/dead.png")
    site.publish(document(body, head=head))
    site.publish(document(f"<h2 id=here>B</h2><img src=/dead.png>{links_to('/#old')}"), "/b")
    site.publish(document(f"<p id=there>{links_to('/beyond')}"), "/aside")
    site.publish(document("Not found"), "/soft.png")
    site.redirect("/old", "/b")
    for path, kind in ("css", "text/css"), ("png", "image/png"), ("pdf", "application/pdf"):
        site.publish(" ", f"/live.{path}", content_type=kind)

    report = await report_of(crawls, site.url, mode=mode)

    assert broken(report) == {
        "broken-link": ["/dead.pdf", "/dead.png", "/private"],
        "broken-anchor": ["/#gone", "/aside#not-there", "/b#nowhere"],
        "broken-image": ["/back.png", "/dead.png", "/dead@2.png", "/soft.png"],
        "broken-script": ["/dead.js"],
        "broken-stylesheet": ["/dead.css"],
        "broken-canonical": ["/moved"],
        "broken-file": ["/dead.mp4"],
    }
    assert unchecked(report) == {"anchor": ["/live.pdf#page=2"]}
    assert not site.requests_for("/beyond")
    if mode == "static":
        asked = Counter(request.path for request in site.requests)
        assert {path for path, times in asked.items() if times > 1} == {"/b"}  # once through /old


async def test_every_dead_address_is_listed_whole(crawls, site):
    dead = [f"/{letter * 70}" for letter in "abcdefghij"]
    site.publish(document(links_to(*dead, "http://[oops")))

    [finding, *_] = (await report_of(crawls, site.url))["findings"]

    assert [each["url"] for each in finding["addresses"]] == [
        *(site.origin + path for path in dead),
        "“http://[oops”",
    ]
    assert all(path in case["detail"] for path, case in zip(dead, finding["cases"], strict=False))


async def test_what_is_not_checked_is_said_and_not_asked_for(crawls, site, other_site):
    site.publish("User-agent: *\nDisallow: /closed", "/robots.txt", content_type="text/plain")
    links = links_to(
        "/closed", "/account/a.pdf", "/join", "/out", other_site.origin + "/dead", "/a"
    )
    site.publish(document(f"{links}<img src=/closed.png><img src=/avatar.png><img src=/busy.png>"))
    site.publish(document(links_to("/deep")), "/a")
    site.publish("", "/busy.png", status=429, headers={"Retry-After": "86400"})
    site.redirect("/join", "/account/new")
    site.redirect("/out", other_site.origin + "/shy")
    site.publish(" ", "/avatar.png", content_type="image/png")
    other_site.publish("", "/shy", status=403)
    plan = {"exclude": ["/account/"], "max_depth": 1}

    report = await report_of(crawls, site.url, **plan)

    found = unchecked(report)
    assert "/busy.png" in found.pop("busy")
    assert "/closed" in found.pop("robots")
    assert found == {
        "limit": ["/deep"],
        "outside": ["/dead"],
        "redirected-outside": ["/out"],
        "excluded": ["/account/a.pdf", "/join"],
    }
    assert (broken(report), other_site.requests) == ({}, [])
    assert not [each for each in site.requests if each.path.startswith(("/acc", "/clo", "/deep"))]
    assert [path_of(page["url"]) for page in report["pages"]] == ["/", "/a"]


async def test_outside_links_are_an_option(crawls, site, other_site):
    outside = [other_site.origin + path for path in ("/dead", "/shy", "/live#no")]
    site.publish(document(links_to(*outside, "/out")))
    site.redirect("/out", other_site.origin + "/gone")
    other_site.publish("", "/shy", status=403)
    other_site.publish(document(links_to("/further")), "/live")

    report = await report_of(crawls, site.url, check_outside=True)

    assert broken(report) == {"broken-link": ["/dead", "/out"], "broken-anchor": ["/live#no"]}
    assert unchecked(report) == {"turned-away": ["/shy"]}
    assert not other_site.requests_for("/further")


async def test_a_script_may_not_redirect_to_what_is_excluded(crawls, site):
    site.publish(document(links_to("/join", "/hop")))
    site.publish(document("<script>location = '/account/new'</script>"), "/join")
    site.redirect("/hop", "/account/old")

    crawl = await crawls.run(site.url, mode="rendered", exclude=["/account/"])

    assert (crawl.paths, crawl.view.skipped["excluded"].count) == (["/"], 2)
    assert not [each for each in site.requests if each.path.startswith("/account")]


async def test_a_refused_first_page_is_a_finding(crawls, site):
    site.publish("User-agent: *\nDisallow: /", "/robots.txt", content_type="text/plain")

    [finding] = (await report_of(crawls, site.url))["findings"]

    assert (finding["code"], finding["severity"]) == ("not-crawled", "error")
    assert "robots.txt" in finding["cases"][0]["detail"]


def test_the_command_checks_a_kept_crawl_and_fails_on_what_it_is_told_to(command_line, site):
    site.publish(document("<h1>Home</h1><img alt='' src=/dead.png>"))
    crawl = (site.url, "--mode", "static", "--keep", "state")
    assert command_line.run(*crawl)[0] == 0
    assert not site.requests_for("/dead.png")

    status, _, messages = command_line.run(*crawl, "--fail-on", "error", "--report", "r.json")

    assert status == 3
    assert f"{site.origin}/dead.png (HTTP 404), on {site.url}" in messages
    assert broken(json.loads((command_line.folder / "r.json").read_text()))
    assert command_line.run(*crawl, "--fail-on", "broken-link,failed")[0] == 0
    assert [len(site.requests_for(path)) for path in ("/", "/dead.png")] == [1, 1]


@pytest.mark.settings(host_delay=0.1)
async def test_checks_keep_the_pace_of_the_site(crawls, site):
    site.publish(document("".join(f"<img src=/{number}.png>" for number in range(4))))

    await report_of(crawls, site.url)

    times = [request.at for request in site.requests if request.path.endswith(".png")]
    assert len(times) == 4
    assert all(later - earlier >= 0.1 for earlier, later in pairwise(times))
