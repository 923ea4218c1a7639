"""The product as processes that a test may kill, and a client that rides that out."""

import asyncio
import json
import signal
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress

import httpx

from tests.support.quilt import SERVICES, Process, Quilt, client_for, free_port
from tests.support.waiting import eventually

PATIENCE_SECONDS = 400  # a server's restart on a busy machine, with room to spare


class PersistentQuilt(Quilt):
    """Repeats a call at the next composer until one acknowledges it. A 500 fails the test."""

    def __init__(self, apis):
        super().__init__(apis[0])
        self._apis = apis

    async def call(self, method, path, body=None, **params):
        async def attempt():
            self._apis.reverse()
            for api in tuple(self._apis):
                with suppress(httpx.TransportError):
                    response = await api.request(
                        method, path, json=body, params=params or None, timeout=20
                    )
                    if response.status_code != 503:
                        return response
            await asyncio.sleep(0.25)
            return None

        response = await eventually(attempt, f"{method} {path}", PATIENCE_SECONDS)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None


class Replica(Process):
    def __init__(self, name, arguments, environment, logs):
        # The contact is in the User-Agent, so a site can tell the fetchers apart.
        own = {"PAGEQUILT_PORT": str(free_port()), "PAGEQUILT_CONTACT": name}
        super().__init__(arguments, environment | own, logs / f"{name}.log")
        self.name = name
        self.service = arguments[-1]
        self._logged_before = 0

    def start(self):
        self._logged_before = self.log.stat().st_size if self.log.exists() else 0
        super().start()

    def has_started(self):
        said = self.log.read_bytes()[self._logged_before :].decode()
        assert self.popen.poll() is None, f"{self.name} ended by itself:\n{said}"
        return '"message": "started ' in said

    def errors(self):
        """What it logged as an error, and whatever it printed past the log."""
        errors = []
        for line in self.log.read_text().splitlines():
            try:
                entry = json.loads(line)
            except ValueError:
                entry = {"level": "error", "message": line}
            if entry["level"] in ("error", "critical"):
                errors.append(f"{self.name}: {entry['message']}\n{entry.get('exception', '')}")
        return errors

    @contextmanager
    def frozen(self):
        self.popen.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.popen.send_signal(signal.SIGCONT)


class Fleet:
    def __init__(self, environment, replicas, quilt):
        self.environment = environment
        self.replicas = replicas
        self.quilt = quilt

    def of(self, service):
        return [replica for replica in self.replicas if replica.service == service]

    async def until_started(self):
        for replica in self.replicas:
            await eventually(replica.has_started, f"{replica.name} to start", PATIENCE_SECONDS)


@asynccontextmanager
async def running_fleet(environment, logs):
    """Two replicas of each service if the environment names servers, or else `serve`."""
    if "PAGEQUILT_AMQP_URL" in environment:
        commands = {f"{name}-{twin}": ["run", name] for name in SERVICES for twin in "ab"}
    else:
        commands = {"serve": ["serve"]}
    replicas = [Replica(name, command, environment, logs) for name, command in commands.items()]
    print(f"The logs are in {logs}")
    async with AsyncExitStack() as stack:
        for replica in replicas:
            replica.start()
            stack.callback(replica.stop)
        apis = [
            await stack.enter_async_context(client_for(replica.environment))
            for replica in replicas
            if replica.service in ("composer", "serve")
        ]
        fleet = Fleet(environment, replicas, PersistentQuilt(apis))
        await fleet.until_started()
        yield fleet
