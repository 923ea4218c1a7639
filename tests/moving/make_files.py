"""Have the real tools write `saved/`: python -m tests.moving.make_files"""

import asyncio
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.changedetection import PACKAGE, changedetection
from benchmarks.peers import peer_python
from tests.moving.market import open_market
from tests.support.site import running_site
from tests.support.waiting import eventually

FILES = Path(__file__).with_name("saved")


def watches(origin, tags):
    def watch(title, path, *filters, **settings):
        return {"title": title, "url": origin + path, "include_filters": filters, **settings}

    def step(operation, selector="", value=""):
        return {"operation": operation, "selector": selector, "optional_value": value}

    often = {"time_between_check": {"minutes": 20}, "time_between_check_use_default": False}
    limit = {"follow_price_changes": True, "in_stock_processing": "in_stock_only"}
    notify = [origin.replace("http", "json") + "/notify"]
    steps = [
        step("Enter text in field", "#user", "ada"),
        step("Enter text in field", "#password", "hush-hush"),
        step("Click element", "button[type=submit]"),
        step("Wait for seconds", value="2"),
        step("Click element containing text", value="Tides"),
        step("Execute JS", value="document.title = 1"),
    ]
    return [
        watch("Whole", "/whole", subtractive_selectors=[".views"], ignore_text=["last updated"]),
        watch("Weather", "/news", "#weather", tags=[tags["Town"]], notification_urls=notify),
        watch("Headlines", "/news", "a.headline", tags=[tags["Town"]], extract_text=["/.*/"]),
        watch("Low tide", "/news", "//table[@id='tides']/tr[contains(., 'Low')]/td[2]/text()"),
        watch("Gone", "/news", "#gone"),
        watch("Cod", "/fish.json", "json:$.fish[?(@.name=='Cod')].price", **often),
        watch("Members", "/members", "#tides", headers={"X-Key": "hush", "Cookie": "sid=hush"}),
        watch("Paused", "/paused", "#weather", paused=True),
        watch(
            "Lantern",
            "/lantern",
            processor="restock_diff",
            processor_config_restock_diff=limit | {"price_change_min": 100},
            tags=[tags["Shops"]],
            notification_urls=notify,
        ),
        watch("Steps", "/steps", paused=True, fetch_backend="html_webdriver", browser_steps=steps),
        watch("Search", "/news", method="POST", body="q=ferry", paused=True),
    ]


async def make_backup(site, folder):
    with peer_python(PACKAGE) as python:
        async with changedetection(python, folder, site) as tool:
            api, tags = tool._api, {}
            for title in ("Town", "Shops"):
                tags[title] = (await api.post("/tag", json={"title": title})).json()["uuid"]
            for watch in watches(site.origin, tags):
                answer = await api.post("/watch", json=watch)
                assert answer.is_success, answer.text

            async def are_checked():
                return (
                    sum(bool(w["last_checked"]) for w in (await api.get("/watch")).json().values())
                    >= 8
                )

            await eventually(are_checked, seconds=180)
            await asyncio.sleep(3)
            screens = api.base_url.copy_with(path="/backups/")
            token = re.search(r'name="csrf_token" value="([^"]+)', (await api.get(screens)).text)
            await api.post(screens.join("request-backup"), data={"csrf_token": token[1]})
            (backup,) = await eventually(lambda: list(folder.glob("*/*backup*.zip")))
            shutil.copy(backup, FILES / "changedetection.zip")


def make_jobs(site, folder):
    """`--add` takes only texts, so the first jobs are typed. It then writes the file anew."""
    jobs = folder / "urls.yaml"
    jobs.write_text(f"""
name: Headlines
url: {site.origin}/news
tags: [Town]
filter: [{{css: {{selector: "#news", exclude: .views}}}}, html2text, grepi: Last updated, strip]
---
name: Newest
url: "{site.origin}/news#2"
filter: [element-by-id: news, xpath: {{path: //a, maxitems: 1}}, html2text]
---
name: Hake
url: {site.origin}/fish.json
headers: {{X-Key: hush}}
cookies: {{sid: hush}}
filter: [jq: '.fish[] | select(.name == "Hake") | .price']
---
name: Disk
command: echo full
---
navigate: {site.origin}/steps
enabled: false
filter: [shellpipe: head -1]
""")
    with peer_python("urlwatch", "jq", "cssselect") as python:
        command = [python.with_name("urlwatch"), "--urls", jobs]
        home = {name: str(folder) for name in ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME")}
        for options in (
            *(["--test-filter", number] for number in "123"),
            ["--add", f"url={site.origin}/whole,name=Weather,filter=css:#weather"],
        ):
            subprocess.run([*command, *options], env=os.environ | home, check=True)
    shutil.copy(jobs, FILES)


if __name__ == "__main__":
    FILES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name, running_site() as site:
        open_market(site)
        make_jobs(site, Path(name))
        asyncio.run(make_backup(site, Path(name)))
