import pytest

from pagequilt.records.sources import Source
from pagequilt.records.steps import LearntSteps
from tests.api.town import refusal
from tests.moving.files import old_store, with_steps
from tests.moving.test_importing import items, send, settled
from tests.steps.shop import TABS, kettle_page, pressed
from tests.support.browser import require_browser

STEPS = [
    ("Click element", ".consent button", ""),
    ("Click element containing text", "", "delivery"),
    ("Enter text in field", "INPUT >> nth=0", "hush-hush"),
    ("Press Enter", "", ""),
]


@pytest.mark.settings(render_timeout=120)
async def test_imported_steps_are_taken_and_what_they_type_stays_secret(quilt, site):
    require_browser()
    page = kettle_page(f"<a hidden>Delivery</a>{TABS}")
    watch = with_steps(site.publish(page), *STEPS, css_filter="#offer", title="Quote")
    quote = (await settled(quilt, await send(quilt, "changedetection", old_store(watch))))["Quote"]
    assert "to hush-hush costs £4" in quote["text"]
    assert pressed(site) == ["Accept%20all", "Delivery"]

    id, store, exported = quote["source_id"], quilt.runtime.store, await quilt.get("/v1/export")
    stored = [(await store.get(kind, id)).model_dump_json() for kind in (Source, LearntSteps)]
    assert "hush" not in str([stored, await quilt.source(id), exported["sources"][0]["steps"]])


async def test_a_secret_text_is_kept_through_edits_but_not_for_another_site(quilt, site):
    async def typed():
        source = await quilt.runtime.store.get(Source, id)
        return [step.text for step in source.read_steps(quilt.runtime.keys)]

    watches = [
        with_steps(site.url, ("Enter text in field", "#pin", text), paused=True)
        for text in ("hush-1", "hush-2")
    ]
    await send(quilt, "changedetection", old_store(*watches))
    first, _ = await items(quilt, "sources")
    id, (step,) = first["id"], first["steps"]
    path = f"/v1/sources/{id}/steps/{step['id']}"
    await quilt.call("PATCH", f"/v1/sources/{id}", {"steps": [step]})
    await quilt.call("PATCH", path, {"optional": True})
    assert "never shown" in refusal(await quilt.api.patch(path, json={"secret": False}), 422)
    assert await typed() == ["hush-1"]

    exported = await quilt.get("/v1/export")
    assert "hush" not in str(exported) and exported["sources"][0]["needs_secrets"]
    await quilt.call("PATCH", f"/v1/sources/{id}", {"url": "https://elsewhere.example/"})
    assert await typed() == [""]
    shown = await quilt.call("PATCH", path, {"text": "tea", "secret": False})
    assert shown["steps"][0]["text"] == "tea"


async def test_a_step_that_goes_by_its_text_can_be_edited_and_exported(quilt, site, invite):
    await send(quilt, "changedetection", old_store(with_steps(site.url, STEPS[1], paused=True)))
    (source,) = await items(quilt, "sources")
    await quilt.call("PATCH", f"/v1/sources/{source['id']}", {"steps": source["steps"]})

    other = await invite("other")
    await other.post("/v1/import", await quilt.get("/v1/export"))
    (arrived,) = await items(other, "sources")
    assert arrived["steps"][0]["selector"] == source["steps"][0]["selector"]
