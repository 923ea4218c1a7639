"""The main job, from outside, on real processes: once embedded, once on RabbitMQ and MongoDB."""

import pytest

from tests.support.quilt import quilt_as_processes
from tests.support.site import document


def front_page(headline="Harbour reopens", forecast="Sunny", *, banner="", css="box", weather=True):
    news = f"""<section class="{css}"><h2 class="{css}-title">Top stories</h2><ul>
        <li><a href="/news/1">{headline}</a></li>
        <li><a href="/news/2">Council approves the new tram line</a></li></ul></section>"""
    outlook = f"""<section class="{css}"><h2 class="{css}-title">Weather</h2>
        <p>Today in the valley: {forecast}</p><a href="/weather/week">Week ahead</a></section>"""
    sport = f"""<section class="{css}"><h2 class="{css}-title">Sport</h2>
        <p>Rovers draw again at home</p><a href="/sport/table">League table</a></section>"""
    return document(f"{banner}<main>{news}{outlook if weather else ''}{sport}</main>", "The Valley")


@pytest.fixture(params=["environment", "server_environment"], ids=["one process", "five services"])
def set_up(request):
    return request.getfixturevalue(request.param)


@pytest.mark.timeout(600)
async def test_blocks_are_followed_through_changes_and_a_crash(set_up, site, tmp_path):
    site.publish(front_page())
    async with quilt_as_processes(set_up, tmp_path) as quilt:
        source = await quilt.add_source(site.url, render="auto")
        offered = (await quilt.get(f"/v1/sources/{source}/components"))["items"]
        news = next(each["id"] for each in offered if each["title"] == "Top stories")
        weather = await quilt.pin(source, "main > section:nth-child(2)")
        page = await quilt.post("/v1/pages", {"title": "Morning", "components": [news, weather]})
        heard = []

        async def expect(*new_events, shows, lacks=()):
            heard.extend(new_events)
            events = await quilt.events(source)
            assert [(each["type"], each["subject"]) for each in events] == heard
            assert [each["data"]["seq"] for each in events] == list(range(1, len(heard) + 1))
            html = (await quilt.api.get(f"/p/{page['id']}")).text
            assert [text for text in shows if text not in html] == []
            assert [text for text in (*lacks, "Rovers") if text in html] == []

        async def site_becomes(*content, **looks):
            site.publish(front_page(*content, **looks))
            await quilt.refresh(source)

        await site_becomes()
        await expect(shows=["Harbour reopens", "Sunny"])

        await site_becomes("Bridge closed")
        await expect(("component.updated", news), shows=["Bridge closed"], lacks=["Harbour"])

        looks = {"banner": "<section class=box><h2>Sale</h2><p>Subscribe for less</p></section>"}
        await site_becomes("Bridge closed", **looks)
        await expect(shows=["Bridge closed", "Sunny"], lacks=["Subscribe"])

        looks["css"] = "x9f3"
        await site_becomes("Bridge closed", **looks)
        await expect(shows=["Bridge closed", "Sunny"])

        await site_becomes("Bridge closed", weather=False, **looks)
        await expect(("component.missing", weather), shows=["Sunny", "Missing."])
        assert (await quilt.component(weather))["state"] == "missing"

        await site_becomes("Bridge closed", "Rain", **looks)
        await expect(("component.recovered", weather), shows=["Rain"], lacks=["Missing."])

        # The refresh is acknowledged, and then everything dies, at whatever point it has reached.
        site.publish(front_page("Bridge closed", "Snow", **looks))
        checks = (await quilt.source(source))["checks"]
        await quilt.post(f"/v1/sources/{source}/refresh")
        for process in quilt.processes:
            process.stop()
        for process in quilt.processes:
            process.start()
        await quilt.until_ready()
        await quilt.checked(source, checks + 1)
        await expect(
            ("component.updated", weather), shows=["Bridge closed", "Snow"], lacks=["Rain"]
        )

        await site_becomes("Ferry returns", "Snow", **looks)
        await expect(("component.updated", news), shows=["Ferry returns", "Snow"])
