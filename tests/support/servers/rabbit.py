"""RabbitMQ from Debian."""

import os
import secrets
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.support.servers.installing import debian_program
from tests.support.servers.server import Server, free_ports

_CONFIGURATION = """
listeners.tcp.1 = 127.0.0.1:{amqp}
management.tcp.ip = 127.0.0.1
management.tcp.port = {http}
management_agent.disable_metrics_collector = true
log.console = true
log.file = false
"""
# Loopback only, and no spinning while idle.
_ERLANG = (
    "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} "
    "+sbwt none +sbwtdcpu none +sbwtdio none"
)


class RabbitServer(Server):
    def __init__(self, folder):
        program = debian_program("/usr/lib/rabbitmq/bin/rabbitmq-server", "rabbitmq-server")
        amqp, http, cluster, names = free_ports(4)
        (folder / "rabbitmq.conf").write_text(_CONFIGURATION.format(amqp=amqp, http=http))
        # The plugin makes a virtual host in milliseconds; rabbitmqctl takes seconds.
        (folder / "plugins").write_text("[rabbitmq_management].")
        environment = {
            "HOME": folder,
            "ERL_EPMD_PORT": names,
            "RABBITMQ_CONF_ENV_FILE": folder / "none",
            "RABBITMQ_CONFIG_FILE": folder / "rabbitmq.conf",
            "RABBITMQ_DIST_PORT": cluster,
            "RABBITMQ_ENABLED_PLUGINS_FILE": folder / "plugins",
            "RABBITMQ_LOG_BASE": folder / "log",
            "RABBITMQ_MNESIA_BASE": folder / "data",
            "RABBITMQ_NODENAME": "test@localhost",
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": _ERLANG,
        }
        super().__init__([program], folder, amqp, environment)
        self._names = Server(["epmd", "-address", "127.0.0.1", "-port", names], folder, names)
        self._api = f"http://guest:guest@127.0.0.1:{http}/api"

    def __exit__(self, *_):
        self.kill()
        self._names.kill()

    def launch(self):
        self._names.start()
        super().launch()

    def answers(self):
        with suppress(httpx.TransportError):
            return super().answers() and self.manage("GET", "/whoami").is_success
        return False

    def manage(self, method, path, body=None):
        """A call to the management API."""
        return httpx.request(
            method, self._api + path, json=body, timeout=120, trust_env=False, verify=False
        )

    def set_memory_alarm(self, is_on):
        """While it is on, the broker stops reading from every connection that publishes."""
        control = Path(self._command[0]).with_name("rabbitmqctl")
        subprocess.run(
            [control, "set_vm_memory_high_watermark", "0" if is_on else "0.4"],
            env=os.environ | self._environment | {"RABBITMQ_CTL_ERL_ARGS": _ERLANG},
            capture_output=True,
            check=True,
        )

    @contextmanager
    def virtual_host(self):
        """The URL of a new, empty virtual host."""
        self.start()
        name = f"test_{secrets.token_hex(4)}"
        self.manage("PUT", f"/vhosts/{name}", {}).raise_for_status()
        yield f"amqp://guest:guest@127.0.0.1:{self.port}/{name}"
        if self.answers():
            self.manage("DELETE", f"/vhosts/{name}")
