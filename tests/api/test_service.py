import asyncio
import re
import socket

import pytest

from pagequilt.errors import PagequiltError, UnavailableError
from pagequilt_composer.service import running
from tests.api.town import refusal
from tests.support.quilt import Process, quilt_in_process
from tests.support.waiting import eventually


async def redeem(quilt, printed):
    (token,) = re.findall(rf"{quilt.url}/#welcome=(\S+)", printed)
    return (await quilt.post("/v1/session/link", {"token": token}))["user"]


@pytest.mark.settings(admin_token="")
async def test_the_first_run_prints_a_link_and_later_runs_do_not(environment, capsys):
    async with quilt_in_process(environment, ["composer"]) as quilt:
        refusal(await quilt.api.get("/v1/sources"), 401)
        assert (await redeem(quilt, capsys.readouterr().out))["is_admin"]
    async with quilt_in_process(environment, ["composer"]):
        assert "welcome" not in capsys.readouterr().out


async def test_the_command_line_is_a_way_back_in(composer, environment, tmp_path):
    async def run(*arguments):
        process = Process(["sign-in", *arguments], environment, tmp_path / f"{arguments}.log")
        process.start()
        return await asyncio.to_thread(process.popen.wait), process.log.read_text()

    await composer.post("/v1/users", {"name": "Ada"})
    admin, ada, nobody = await asyncio.gather(run(), run("ada"), run("nobody"))
    assert (await redeem(composer, admin[1]))["name"] == "admin"
    assert (await redeem(composer, ada[1]))["name"] == "Ada"
    assert nobody[0] == 1 and "no user named 'nobody'" in nobody[1] and "Ada" in nobody[1]


async def test_a_port_that_is_taken_is_named(runtime):
    with (
        socket.create_server(("127.0.0.1", runtime.settings.port)),
        pytest.raises(PagequiltError, match=f"{runtime.settings.port}.*PAGEQUILT_PORT"),
    ):
        async with running(runtime):
            pass


async def test_a_broker_outage_loses_no_source_and_promises_no_refresh(quilt, site, monkeypatch):
    async def refuse(*_):
        raise UnavailableError("The broker is down.")

    with monkeypatch.context() as outage:
        outage.setattr(quilt.runtime.bus, "publish", refuse)
        source = await quilt.post("/v1/sources", {"url": site.publish("Hi"), "render": "never"})
        refresh = await quilt.api.post(f"/v1/sources/{source['id']}/refresh")
        assert refusal(refresh, 503) == "The broker is down."
    await eventually(site.requests_for)


async def test_the_reference_needs_no_other_host(composer):
    page = await composer.api.get("/docs")
    links = re.findall(r"(?:src=|href=|url: )[\"']([^\"']+)", page.text)
    assert len(links) == 4
    for link in links:
        assert link.startswith("/") and (await composer.api.get(link)).is_success

    document = await composer.get("/openapi.json")
    names = [each["operationId"] for path in document["paths"].values() for each in path.values()]
    assert len(names) == len(set(names))
    referred = set(re.findall(r"#/components/schemas/([\w-]+)", str(document)))
    assert referred <= set(document["components"]["schemas"])
