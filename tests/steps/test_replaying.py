import pytest

from pagequilt.records.sources import Source
from pagequilt.records.targets import Target
from tests.signing_in.club import SIGN_IN, Club
from tests.steps.shop import TABS, kettle_page, pressed
from tests.support.browser import require_browser
from tests.support.site import document

pytestmark = pytest.mark.settings(render_timeout=120)

STEPS = [
    {"do": "click", "selector": "#accept", "optional": True},
    {"do": "click", "selector": "#t2"},
    {"do": "select", "selector": "#size", "text": "Large"},
    {"do": "fill", "selector": "#code", "text": "EH1 '1YZ", "enter": True},
]
REDESIGNED = """<button id=t2>Buy now</button>
    <ul class=nav><li><a href=#d>Delivery</a><li><a href=#o>Overview</a></ul>"""


@pytest.fixture(autouse=True)
def _browser():
    require_browser()


async def test_steps_outlast_a_redesign_an_edit_and_an_export(quilt, site):
    source = await quilt.add_source(site.publish(kettle_page()), steps=STEPS)
    offer = await quilt.pin(source, "#offer")
    assert "l to EH1 '1YZ costs £4" in await quilt.text_of(offer)
    assert pressed(site) == ["Accept%20all", "Delivery"]
    assert 'value="EH1' in (await quilt.api.get(f"/v1/sources/{source}/snapshot/page")).text
    steps = (await quilt.source(source))["steps"]
    assert [step["label"] for step in steps] == ["Accept all", "Delivery", "Size", "Postcode"]

    site.publish(kettle_page(REDESIGNED, consent="", price="£5"))
    await quilt.refresh(source)
    assert "£5" in await quilt.text_of(offer)
    assert pressed(site) == ["Delivery"]
    assert len(await quilt.events(source)) == 1

    await quilt.call("PATCH", f"/v1/sources/{source}", {"steps": steps[1:]})
    assert (await quilt.refresh(source))["state"] == "ok"
    exported = await quilt.get("/v1/export")
    await quilt.call("DELETE", f"/v1/sources/{source}")
    (imported,) = (await quilt.post("/v1/import", exported))["sources"]
    assert (await quilt.checked(imported, 1))["state"] == "ok"
    assert set(pressed(site)) == {"Delivery"}


async def test_a_doubtful_step_stops_the_check_and_presses_nothing(quilt, site):
    steps = [STEPS[1], {"do": "click", "selector": "#t1"}]
    source = await quilt.add_source(site.publish(kettle_page()), steps=steps)
    panel = await quilt.pin(source, "#panel")
    site.publish(kettle_page(TABS.replace("Delivery", "Buy now")))
    pressed(site)
    problem = (await quilt.refresh(source))["problem"]

    assert problem["code"] == "step_failed"
    assert "Step 1 (click “Delivery”)" in problem["message"]
    assert pressed(site) == []
    assert "Postcode" in await quilt.text_of(panel)
    assert await quilt.events(source) == []


async def test_a_step_reaches_into_a_frame_and_on_to_another_page(quilt, site):
    site.publish(document("<a href=/next target=_top id=on>Go on</a>"), "/frame")
    site.publish(document("<h1>The second page</h1>"), "/next")
    url = site.publish(document("<h1>The first page</h1><iframe src=/frame></iframe>"))
    source = await quilt.add_source(url, steps=[{"do": "click", "selector": "#on"}])

    assert await quilt.text_of(await quilt.pin(source, "h1")) == "The second page"


async def test_steps_follow_a_sign_in_and_wait_for_a_new_one(quilt, site):
    club = Club(site)
    club.extra = "<button onclick=\"tab.append('Due on Monday')\">More</button>"
    steps = [{"do": "click", "selector": "button"}]
    source = await quilt.add_source(club.url, sign_in=SIGN_IN, steps=steps)
    tab = await quilt.pin(source, "#tab")
    club.sessions.clear()

    assert (await quilt.refresh(source))["state"] == "ok"
    assert "Monday" in await quilt.text_of(tab)
    assert (len(club.tries), await quilt.events(source)) == (2, [])


async def test_a_source_with_steps_neither_lends_nor_borrows(quilt, site):
    site.publish(kettle_page())
    source = await quilt.add_source(site.url, render="always", steps=[STEPS[1]])
    stored = await quilt.runtime.store.get(Source, source)

    assert not (await quilt.runtime.store.get(Target, stored.target_id)).share_key


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"do": "click", "selector": "a[["}, "not a valid CSS selector"),
        ({"do": "click", "selector": "//a[["}, "cannot be evaluated"),
        ({"do": "fill", "selector": "input"}, "give `text`"),
        ({"do": "click", "selector": "a", "signature": "{}"}, "not as it was exported"),
    ],
)
async def test_a_faulty_step_is_refused(quilt, site, step, cause):
    answer = await quilt.api.post("/v1/sources", json={"url": site.url, "steps": [step]})

    assert (answer.status_code, cause in answer.text) == (422, True)


async def test_enter_waits_for_what_typing_sets_off(quilt, site):
    """Search boxes load their script when they are first used, and some are then replaced."""
    form = """<form id=search onsubmit="found.textContent = this.q.id + this.q.value; return false">
        <label>Search <input name=q id=plain oninput="setTimeout(improve, 200, this)"></label>
        </form><p id=found>Nothing</p><script>
        const improve = (old) => (old.outerHTML = `<input name=q id=better value=${old.value}>`);
        </script>"""
    step = {"do": "fill", "selector": "input", "text": "Tea", "enter": True}
    source = await quilt.add_source(site.publish(document(form)), steps=[step])
    assert await quilt.text_of(await quilt.pin(source, "#found")) == "betterTea"
