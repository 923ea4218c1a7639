"""Charts and drawings, under default settings."""

import io

import pytest
from PIL import Image

from tests.clips.showing import open_tile
from tests.support.site import document
from tests.support.waiting import eventually

# It grows for half a second, as chart libraries' bars do.
CANVAS = """<div id=b><h2>Tides</h2><div style="width:900px"><canvas width=900 height=300></canvas>
</div></div><script>
const pen = document.querySelector("canvas").getContext("2d"), begun = performance.now();
(function grow() {
  const part = Math.min(1, (performance.now() - begun) / 500);
  pen.clearRect(0, 0, 900, 300);
  pen.fillStyle = "%s";
  pen.fillRect(0, 0, 900 * part, 300);
  if (part < 1) requestAnimationFrame(grow);
})()</script>"""
SVG = """<div id=b><h2>Tides</h2><div id=chart></div></div><script>
chart.innerHTML = `<svg width=900 height=300><rect width=900 height=300 fill="%s" /></svg>`
</script>"""
LEGEND = """<div id=b><svg width=900 height=300><foreignObject x=0 y=0 width=900 height=40>
<p id=legend>High water</p></foreignObject><text id=last x=820 y=280>Sunday</text></svg></div>"""
ANIMATION = """<div id=b><h2>Tides</h2><canvas></canvas></div><script>
const pen = document.querySelector("canvas").getContext("2d");
(function flicker() {
  pen.fillStyle = `hsl(${Math.random() * 360} 90% 50%)`;
  pen.fillRect(0, 0, 300, 150);
  requestAnimationFrame(flicker);
})()</script>"""


async def pin_chart(user, site, body):
    site.publish(document(body))
    source = await user.add_source(site.url, render="auto")
    return source, await user.pin(source, "#b")


async def summaries(user, source):
    return [event["data"]["change"]["summary"] for event in await user.events(source)]


@pytest.mark.parametrize("chart", [CANVAS, SVG], ids=["canvas", "svg"])
async def test_a_chart_is_shown_whole_and_its_redrawing_is_an_event_only_by_choice(
    tab, reader, site, chart
):
    source, component = await pin_chart(reader, site, chart % "red")
    site.publish(document(chart % "blue"))
    await reader.refresh(source)
    assert await summaries(reader, source) == []

    frame = await open_tile(tab, reader, component, width=1)
    drawing = frame.locator("[data-pq-drawing]")
    assert await drawing.evaluate("d => d.getBoundingClientRect().right <= innerWidth")
    shot = Image.open(io.BytesIO(await drawing.screenshot())).convert("RGB")
    assert shot.getpixel((shot.width - 3, shot.height // 2)) == (0, 0, 255)

    await reader.call("PATCH", f"/v1/components/{component}", {"counts_pictures": True})
    await reader.refresh(source)
    site.publish(document(chart % "lime"))
    await reader.refresh(source)
    assert await summaries(reader, source) == ["Picture changed"]


async def test_an_animation_is_never_an_event(reader, site):
    source, component = await pin_chart(reader, site, ANIMATION)
    await reader.call("PATCH", f"/v1/components/{component}", {"counts_pictures": True})
    first = await reader.component(component)

    await reader.refresh(source)

    assert "data:image/png" in first["html"]
    assert (await reader.component(component))["html"] != first["html"]
    assert await summaries(reader, source) == []


async def test_html_inside_a_drawing_leaves_it_a_drawing(tab, reader, site):
    site.publish(document(LEGEND))
    component = await reader.pin(await reader.add_source(site.url), "#b")

    frame = await open_tile(tab, reader, component, width=1)

    assert await frame.locator("svg #legend").is_visible()
    assert await frame.locator("#last").evaluate(
        "text => text instanceof SVGTextElement && text.getBoundingClientRect().right < innerWidth"
    )


async def test_a_picture_replaced_at_its_address_is_shown_as_new(reader, site, png, assets_of):
    site.publish(png(300), "/map.png", content_type="image/png")
    site.publish(document("<div id=b><h2>Radar</h2><img src=/map.png></div>"))
    source = await reader.add_source(site.url)
    component = await reader.pin(source, "#b")
    page = await reader.post("/v1/pages", {"components": [component]})

    async def replace_with(colour):
        old = await assets_of(component)
        site.publish(png(300, colour), "/map.png", content_type="image/png")
        await reader.refresh(source)

        async def is_replaced():
            return await assets_of(component) != old

        await eventually(is_replaced, "the new picture")

    async def is_new():
        return (await reader.get(f"/v1/pages/{page['id']}"))["tiles"][0]["is_new"]

    await assets_of(component)
    assert not await is_new()
    await replace_with("blue")
    assert await is_new()

    await reader.call("PATCH", f"/v1/components/{component}", {"counts_pictures": True})
    await reader.refresh(source)
    assert await summaries(reader, source) == []
    await replace_with("green")
    await eventually(lambda: reader.events(source), "the event")
    await reader.refresh(source)
    assert await summaries(reader, source) == ["Picture changed"]
