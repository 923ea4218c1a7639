"""Two composers that share nothing but MongoDB and RabbitMQ."""

from tests.api.town import page_with, refusal, stream_of, town
from tests.support.quilt import free_port, quilt_in_process


async def test_what_happens_at_one_replica_holds_at_the_other(server_environment, site):
    elsewhere = server_environment | {"PAGEQUILT_PORT": str(free_port())}
    async with (
        quilt_in_process(server_environment) as one,
        quilt_in_process(elsewhere, ["composer"]) as other,
    ):
        source, _, page = await page_with(one, site, "#weather")
        token = await one.post("/v1/tokens", {"name": "reader"})
        other.api.headers["Authorization"] = f"Bearer {token['token']}"

        async with stream_of(other.api, f"/v1/pages/{page}/live") as until:
            await until("page")
            site.publish(town("Snow"))
            await one.refresh(source)
            assert "Snow over" in (await other.api.get(f"/p/{page}")).text
            assert await until("tile", lambda tile: "Snow" in tile["text"])

            await one.call("DELETE", f"/v1/tokens/{token['id']}")
            refusal(await other.api.get(f"/p/{page}"), 401)
            await one.call("PATCH", f"/v1/pages/{page}", {"title": "Not for the reader"})
            assert await until("gone") == {}

        guess = {"name": "admin", "password": "a guess"}
        answers = [await each.api.post("/v1/session", json=guess) for each in (one, other) * 3]
        assert [answer.status_code for answer in answers] == [401] * 5 + [429]
