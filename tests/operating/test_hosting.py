"""`serve` and `run` as processes: starting, probes, logs, faults of the host, stopping."""

import asyncio
import json
import resource
import signal
import socket
import threading
from contextlib import suppress

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.quilt import Process, Quilt, client_for, quilt_as_processes
from tests.support.servers.server import free_ports
from tests.support.site import Answer, document
from tests.support.waiting import eventually


def weather(forecast):
    return document(f"<div id=weather><h2>Weather</h2><p>{forecast} over the hills</p></div>")


def logged(process):
    lines = process.log.read_text().split("\n")[:-1]
    return [json.loads(line) for line in lines if line.startswith("{")]


async def probe_url_of(process):
    def port():
        return next((line["probe_port"] for line in logged(process) if "probe_port" in line), None)

    return f"http://127.0.0.1:{await eventually(port, 'the probe port')}"


async def until_status(client, url, status):
    async def has_it():
        with suppress(httpx.TransportError):
            return (await client.get(url)).status_code == status

    await eventually(has_it, f"{status} from {url}", seconds=180)


@pytest.mark.settings(probe_port=0, log_level="INFO", host_dealy=1)
async def test_serve_shows_its_work_in_metrics_and_logs(environment, site, tmp_path):
    async with quilt_as_processes(environment, tmp_path) as quilt:
        (server,) = quilt.processes
        site.publish(weather("Snow"))
        source = await quilt.add_source(site.url, cookies="session=a-secret-cookie")
        await quilt.pin(source, "#weather")
        site.publish(document("<p>Closed for the winter.</p>"))
        await quilt.refresh(source)

        text = (await quilt.api.get(f"{await probe_url_of(server)}/metrics")).text
        assert server.stop(signal.SIGINT) == 0

    metrics = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert metrics["pagequilt_fetches_total", "changed"] == 2
    assert metrics["pagequilt_sources_with_missing_components",] == 1
    assert metrics["pagequilt_queue_depth", "fetcher.refresh.http"] == 0
    assert metrics["pagequilt_queue_lag_seconds_count", "segmenter.readings"] >= 2
    assert metrics["pagequilt_match_confidence_count",] >= 2
    assert metrics["pagequilt_ready", "store"] == 1

    lines = logged(server)
    trace = [line for line in lines if line["message"].endswith("fetched")][-1]["trace_id"]
    loggers = {line["logger"].split(".")[0] for line in lines if line.get("trace_id") == trace}
    assert loggers >= {"pagequilt_fetcher", "pagequilt_segmenter"}
    assert any("Did you mean PAGEQUILT_HOST_DELAY?" in line["message"] for line in lines)
    assert "a-secret-cookie" not in server.log.read_text()
    data = tmp_path / "data"
    assert {path.stat().st_mode & 0o077 for path in (data, *data.iterdir())} == {0}


@pytest.mark.parametrize("site_answers", [True, False])
async def test_sigterm_lets_a_check_finish_or_leaves_it_for_the_next_start(
    environment, site, tmp_path, site_answers
):
    release = threading.Event()
    site.publish(lambda _: release.wait(200) and Answer(weather("Snow")))
    environment |= {"PAGEQUILT_DRAIN_SECONDS": "200" if site_answers else "0.2"}
    environment |= {"PAGEQUILT_FETCH_TIMEOUT": "200", "PAGEQUILT_LEASE_SECONDS": "2"}
    async with quilt_as_processes(environment, tmp_path) as quilt:
        (server,) = quilt.processes
        source = await quilt.post("/v1/sources", {"url": site.url, "render": "never"})
        await eventually(site.requests_for)

        server.popen.terminate()
        await eventually(lambda: "stopping" in server.log.read_text())
        if site_answers:
            release.set()
        assert await asyncio.to_thread(server.popen.wait, 120) == 0
        assert "Traceback" not in server.log.read_text()
        release.set()

        server.start()
        await quilt.until_ready()
        await quilt.checked(source["id"], 1)
    assert len(site.requests_for()) == (1 if site_answers else 2)


async def test_a_start_that_cannot_work_says_why(pagequilt, runtime, tmp_path):
    (tmp_path / "file").write_text("not a folder")
    (tmp_path / "spoilt").mkdir()
    (tmp_path / "spoilt" / "store.sqlite").write_text("not a database " * 99)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        faults = {
            "already using the data folder": ["serve"],
            f"port {port}: Address already in use": ["serve", "--data", tmp_path, "--port", port],
            "it is a file": ["serve", "--data", tmp_path / "file"],
            "file is not a database": ["serve", "--data", tmp_path / "spoilt"],
            "PAGEQUILT_AMQP_URL and PAGEQUILT_MONGO_URL": ["run", "trainer"],
        }
        for cause, arguments in faults.items():
            result = await pagequilt(*arguments)
            assert result.returncode == 1
            assert cause in result.said


async def test_a_disk_that_takes_no_more_is_named_and_nothing_acknowledged_is_lost(
    environment, tmp_path
):
    async with quilt_as_processes(environment, tmp_path) as quilt:
        pid, page = quilt.processes[0].popen.pid, {"title": "Mine", "components": []}
        kept = await quilt.post("/v1/pages", page)
        usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)

        resource.prlimit(pid, resource.RLIMIT_FSIZE, (1, usual[1]))
        refused = await quilt.api.post("/v1/pages", json=page)
        assert refused.status_code == 503
        assert "free space" in refused.text
        assert (await quilt.api.get("/readyz")).status_code == 503

        resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)
        await quilt.until_ready()
        later = await quilt.post("/v1/pages", page)
        listed = (await quilt.get("/v1/pages"))["items"]
        assert {each["id"] for each in listed} == {kept["id"], later["id"]}


async def test_services_wait_for_their_servers_and_ride_out_restarts(
    server_environment, mongo_server, rabbit_server, site, tmp_path
):
    server_environment |= {"PAGEQUILT_PROBE_PORT": str(*free_ports(1))}
    probes = f"http://127.0.0.1:{server_environment['PAGEQUILT_PROBE_PORT']}"
    process = Process(["serve"], server_environment, tmp_path / "log")
    await asyncio.to_thread(rabbit_server.stop)
    process.start()
    try:
        async with client_for(server_environment) as api:
            for base in (probes, ""):
                await until_status(api, f"{base}/healthz", 200)
                await until_status(api, f"{base}/readyz", 200)
                assert (await api.get(f"{base}/readyz")).json() == {"store": True, "bus": False}
            assert (await api.get("/v1/sources")).status_code == 200
            assert "RabbitMQ is not available" in process.log.read_text()
            await asyncio.to_thread(rabbit_server.start)
            quilt = Quilt(api)
            await quilt.until_ready()
            site.publish(weather("Snow"))
            source = await quilt.add_source(site.url)
            component = await quilt.pin(source, "#weather")

            for server in (rabbit_server, mongo_server):
                await asyncio.to_thread(server.kill)
            answer = await api.get(f"{probes}/readyz")
            assert (answer.status_code, answer.json()) == (503, {"store": False, "bus": False})
            assert (await api.get(f"{probes}/healthz")).status_code == 200
            for server in (rabbit_server, mongo_server):
                await asyncio.to_thread(server.start)
            await quilt.until_ready()
            site.publish(weather("Rain"))
            await quilt.refresh(source)

            assert "Rain" in await quilt.text_of(component)
            assert process.stop(signal.SIGTERM) == 0
            assert not [line for line in logged(process) if line["level"] == "error"]
    finally:
        process.stop()
        print(process.log.read_text())
