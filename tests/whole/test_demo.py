import re
import signal

from selectolax.lexbor import LexborHTMLParser

from tests.support.quilt import Process, Quilt, client_for
from tests.support.waiting import eventually


async def follow_the_manuals_examples(quilt, printed):
    site = re.search(r"The sample site, (\S+),", printed)[1]
    sign_in = {"username": "ada", "password": "low-tide"}
    berth = await quilt.add_source(f"{site}/berth", sign_in=sign_in, render="never")
    assert "Balance due" in await quilt.text_of(await quilt.pin(berth, "table"))
    prices = await quilt.add_source(f"{site}/prices.json")
    oil = await quilt.pin(prices, '[data-pointer="/goods/1/price"]')
    assert await quilt.text_of(oil) == "8.5"


async def test_demo_page_follows_the_sample_site_through_its_redesign(environment, tmp_path):
    demo = Process(["demo", "--seconds", "2"], environment, tmp_path / "demo.log")
    demo.start()
    try:
        await eventually(lambda: "/#welcome=" in demo.log.read_text(), "the sign-in link")
        async with client_for(environment) as api:
            (page,) = (await Quilt(api).get("/v1/pages"))["items"]

            async def tiles_after_the_redesign():
                dom = LexborHTMLParser((await api.get(page["url"])).text)
                return dom.css_first(".tile.missing") and dom

            dom = await eventually(tiles_after_the_redesign, "the redesign")
            await follow_the_manuals_examples(Quilt(api), demo.log.read_text())
        assert [each.text() for each in dom.css(".tile.missing h2")] == ["Notices"]
        assert len(dom.css(".tile.current")) == 8
    finally:
        status = demo.stop(signal.SIGINT)
    assert status == 0
    assert not (tmp_path / "data").exists()
