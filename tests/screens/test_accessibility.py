"""axe-core on every screen, in both themes, and no sideways scrolling on a phone."""

from axe_playwright_python.async_playwright import Axe

from tests.screens.pages import followed_town, town_page

# Clips are other people's markup, and their frames run no script, axe's included.
OPTIONS = {"iframes": False, "resultTypes": ["violations"]}


async def faults_of(tab):
    faults = []
    for theme, width in [("light", 1400), ("dark", 360)]:
        await tab.evaluate("theme => document.documentElement.style.colorScheme = theme", theme)
        await tab.set_viewport_size({"width": width, "height": 800})
        faults += [
            (tab.url, theme, each["id"], each["nodes"][0]["html"])
            for each in (await Axe().run(tab, options=OPTIONS)).response["violations"]
            if each["impact"] in ("serious", "critical")
        ]
        if await tab.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((tab.url, "scrolls sideways"))
    return faults


async def test_no_screen_has_a_serious_fault(tab, new_tab, quilt, site):
    source, page = await followed_town(quilt, site)
    site.publish(town_page(["Bridge closed"], forecast=None))
    await quilt.refresh(source)
    crawl = await quilt.post(
        "/v1/crawls", {"url": site.url, "mode": "static", "max_pages": 2, "products": True}
    )
    alert = await quilt.post("/v1/subscriptions", {"url": site.publish("", "/hook")})
    await quilt.post(f"/v1/subscriptions/{alert['id']}/test")
    await quilt.post("/v1/catalogue", {"url": site.url, "title": "The Valley"})

    await quilt.call(
        "PATCH", f"/v1/pages/{page['id']}/tiles/{page['components'][0]}", {"style": "headlines"}
    )
    for note in ({"text": "Buy oars", "is_private": True}, {"links": [{"url": site.url}]}):
        await quilt.post(f"/v1/pages/{page['id']}/notes", note)
    group = await quilt.post("/v1/groups", {"components": page["components"][-1:]})
    await quilt.post(
        f"/v1/groups/{group['id']}/rows", {"addresses": f"{site.url}x", "preview": True}
    )
    await quilt.post(f"/v1/pages/{page['id']}/tables", {"group_id": group["id"]})
    blank = await quilt.post("/v1/pages", {"title": "Blank"})

    # An address, what shows that it is ready, and a button that opens its dialog.
    screens = [
        (page["url"], "nav", None),
        (page["url"], "nav", "Settings of Sport"),
        (page["url"], "nav", "Settings of Links"),
        (blank["url"], "nav", None),
        ("/#/add", ".start", None),
        ("/#/changes", ".change", None),
        ("/#/sources", ".rows", None),
        (f"/#/sources/{source}", ".facts", None),
        (f"/#/sources/{source}", ".facts", "Settings"),
        (f"/#/sources/{source}/pick", ".outline", None),
        (f"/#/components/{page['components'][0]}", ".diff", None),
        (f"/#/groups/{group['id']}", "table", None),
        ("/#/catalogue", ".rows", None),
        ("/#/alerts", ".rows", "New alert"),
        (f"/#/alerts/{alert['id']}", ".rows", None),
        ("/#/crawls", ".rows", "New crawl"),
        (f"/#/crawls/{crawl['id']}", "progress", None),
        ("/#/admin", ".rows", None),
        ("/#/account", ".facts", None),
    ]
    faults = []
    for address, ready, opener in screens:
        await tab.goto("about:blank")
        await tab.goto(address)
        await tab.locator(ready).first.wait_for()
        if opener:
            await tab.get_by_role("button", name=opener, exact=True).click()
            await tab.get_by_role("dialog").wait_for()
        faults += await faults_of(tab)

    stranger = await new_tab()
    await stranger.goto("/")
    await stranger.get_by_label("Password").wait_for()
    assert faults + await faults_of(stranger) == []
