"""The running product, and a client that uses it as a frontend would."""

import os
import signal
import subprocess
import sys
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib import import_module

import httpx

from pagequilt.settings import PREFIX, read_settings
from pagequilt_launcher.options import SERVICES
from pagequilt_launcher.wiring import open_runtime
from tests.support.servers.server import free_ports
from tests.support.waiting import eventually

ADMIN_TOKEN = "a-token-for-the-tests-0123456789abcdef"
PAGEQUILT = (sys.executable, "-m", "pagequilt_launcher")


def free_port():
    return free_ports(1)[0]


def inherited_environment():
    """This process's variables, without any settings of whoever runs the tests."""
    # Without cached bytecode, each process would spend seconds on compiling its libraries.
    left_out = (PREFIX, "PYTHONDONTWRITEBYTECODE")
    return {name: value for name, value in os.environ.items() if not name.startswith(left_out)}


def environment_for(folder, **settings):
    """The variables of a pagequilt that can reach nothing but loopback."""
    values = {
        "data": folder,
        "port": free_port(),
        "admin_token": ADMIN_TOKEN,
        "allow_networks": "127.0.0.0/8",
        "only_allowed_networks": "true",
        "host_delay": 0,
    }
    return {f"PAGEQUILT_{name.upper()}": str(v) for name, v in (values | settings).items()}


class Quilt:
    """`api` is an httpx client signed in as the administrator."""

    def __init__(self, api, runtime=None):
        self.api = api
        self.url = str(api.base_url).rstrip("/")
        self.runtime = runtime

    async def call(self, method, path, body=None, **params):
        response = await self.api.request(method, path, json=body, params=params or None)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    async def get(self, path, **params):
        return await self.call("GET", path, **params)

    async def post(self, path, body=None):
        return await self.call("POST", path, body)

    async def source(self, source_id):
        return await self.get(f"/v1/sources/{source_id}")

    async def component(self, component_id):
        return await self.get(f"/v1/components/{component_id}")

    async def add_source(self, url, **fields):
        """Add a source, wait for its first check, and return its id."""
        source_id = (await self.post("/v1/sources", {"url": url, "render": "never"} | fields))["id"]
        await self.checked(source_id, 1)
        return source_id

    async def checked(self, source_id, checks):
        async def has_been():
            source = await self.source(source_id)
            return source["checks"] >= checks and source

        return await eventually(has_been, f"check {checks} of source {source_id}")

    async def refresh(self, source_id):
        """Check the source now, and return it once the effects are readable."""
        before = (await self.source(source_id))["checks"]
        await self.post(f"/v1/sources/{source_id}/refresh")
        return await self.checked(source_id, before + 1)

    async def pin(self, source_id, selector):
        """Pin an element, wait for its first clip, and return the component's id."""
        pinned = await self.post(f"/v1/sources/{source_id}/components", {"selector": selector})

        async def has_clip():
            return (await self.component(pinned["id"]))["state"] != "pending"

        await eventually(has_clip, f"the first clip of {selector}")
        return pinned["id"]

    async def text_of(self, component_id):
        return (await self.component(component_id))["text"]

    async def events(self, source_id, after=0):
        events = []
        while part := (await self.get(f"/v1/sources/{source_id}/events", after=after))["items"]:
            events += part
            after = part[-1]["data"]["seq"]
        return events

    async def until_ready(self):
        async def is_ready():
            with suppress(httpx.TransportError):
                answer = await self.api.get("/readyz")
                return answer.is_success and answer.json()["bus"]

        await eventually(is_ready, "the API to be ready", seconds=180)


def client_for(environment):
    return httpx.AsyncClient(
        base_url=f"http://127.0.0.1:{environment['PAGEQUILT_PORT']}",
        headers={"Authorization": f"Bearer {ADMIN_TOKEN}"},
        timeout=60,
        trust_env=False,
        verify=False,  # plain HTTP only, so spare each client the loading of certificates
    )


@asynccontextmanager
async def quilt_in_process(environment, services=SERVICES):
    async with AsyncExitStack() as stack:
        runtime = await stack.enter_async_context(open_runtime(read_settings(environment)))
        for name in services:
            service = import_module(f"pagequilt_{name}.service")
            await stack.enter_async_context(service.running(runtime))
        quilt = Quilt(await stack.enter_async_context(client_for(environment)), runtime)
        await quilt.until_ready()
        yield quilt


class Process:
    """One `pagequilt` command, with all that it prints going to `log`."""

    def __init__(self, arguments, environment, log, program=PAGEQUILT):
        self.program = program
        self.arguments = arguments
        self.environment = environment
        self.log = log
        self.popen = None

    def start(self):
        with self.log.open("ab") as output:
            self.popen = subprocess.Popen(
                [*self.program, *self.arguments],
                env=inherited_environment() | self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def stop(self, how=signal.SIGKILL):
        self.popen.send_signal(how)
        return self.popen.wait(120)


@asynccontextmanager
async def quilt_as_processes(environment, logs):
    """`serve`, or a process a service if the environment names servers. See `quilt.processes`."""
    separate = "PAGEQUILT_AMQP_URL" in environment
    commands = [["run", name] for name in SERVICES] if separate else [["serve"]]
    processes = [Process(each, environment, logs / f"{each[-1]}.log") for each in commands]
    async with AsyncExitStack() as stack:
        for process in processes:
            process.start()
            stack.callback(lambda log=process.log: print(f"--- {log.name}\n{log.read_text()}"))
            stack.callback(process.stop)
        quilt = Quilt(await stack.enter_async_context(client_for(environment)))
        quilt.processes = processes
        await quilt.until_ready()
        yield quilt
