import signal

from selectolax.lexbor import LexborHTMLParser

from tests.support.quilt import Process, Quilt, client_for
from tests.support.waiting import eventually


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
        assert [each.text() for each in dom.css(".tile.missing h2")] == ["Notices"]
        assert len(dom.css(".tile.current")) == 8
    finally:
        status = demo.stop(signal.SIGINT)
    assert status == 0
    assert not (tmp_path / "data").exists()
