"""What can be checked of the deployment files without a cluster or a container engine."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import kubernetes_validate
import pytest
import yaml
from prometheus_client import REGISTRY

from pagequilt.bus.rabbit_topology import PREFIX
from pagequilt.messages.queues import QUEUES
from pagequilt.settings import read_settings
from pagequilt_launcher.options import SERVICES, unknown_variables
from tests.operating.manifests import (
    KUBERNETES,
    ROOT,
    dockerfile_stage,
    image_entrypoint,
    image_settings,
    of_kind,
    rendered,
)
from tests.support.quilt import Quilt, client_for
from tests.support.servers.installing import debian_program
from tests.support.servers.server import Server, free_ports
from tests.support.site import document
from tests.support.waiting import eventually

KEY = "0123456789abcdef" * 4


# The KEDA overlay holds all of production but four autoscalers.
@pytest.mark.parametrize("overlay", ["keda", "trial"])
def test_manifests_fit_the_schemas(overlay):
    built_in = [each for each in rendered(overlay) if not each["apiVersion"].startswith("keda.sh")]

    assert len(of_kind(built_in, "Deployment")) == 6
    for each in built_in:
        kubernetes_validate.validate(each, KUBERNETES, strict=True)


def test_each_deployment_has_one_autoscaler_and_keda_watches_real_queues():
    objects = rendered("keda")
    scaled = of_kind(objects, "ScaledObject").values()
    scalers = [*scaled, *of_kind(objects, "HorizontalPodAutoscaler").values()]
    watched = {
        trigger["metadata"]["queueName"] for s in scaled for trigger in s["spec"]["triggers"]
    }

    targets = [scaler["spec"]["scaleTargetRef"]["name"] for scaler in scalers]
    assert sorted(targets) == sorted(of_kind(objects, "Deployment"))
    assert watched <= {PREFIX + queue.name for queue in QUEUES}


def variables_of(container, objects):
    variables = image_settings(container["image"])
    for origin in container["envFrom"]:
        if reference := origin.get("configMapRef"):
            variables |= of_kind(objects, "ConfigMap")[reference["name"]]["data"]
    # What has no value is the key, which comes from a Secret.
    return variables | {each["name"]: each.get("value", KEY) for each in container.get("env", [])}


async def test_pods_started_as_their_manifests_say_do_the_job_and_drain(
    server_environment, site, tmp_path
):
    objects = rendered("keda")
    debian_program("tini", "tini")
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    # In place of the Secret, and of a network on which each pod has its own address.
    local = server_environment | {"PAGEQUILT_HOST": "127.0.0.1"}
    del local["PAGEQUILT_SECRET_KEY"]
    pods, probes = [], []
    with ExitStack() as stack:
        for name, deployment in of_kind(objects, "Deployment").items():
            spec = deployment["spec"]["template"]["spec"]
            (container,) = spec["containers"]
            variables = variables_of(container, objects)
            settings = read_settings(variables)
            ports = {port["name"]: port["containerPort"] for port in container["ports"]}
            assert not list(unknown_variables(variables))
            assert (settings.host, settings.probe_port) == ("0.0.0.0", ports["probes"])
            assert bool(settings.secret_key) == (name in ("composer", "fetcher", "renderer"))
            assert name != "composer" or settings.port == ports["http"]
            assert settings.drain_seconds + 5 < spec["terminationGracePeriodSeconds"]

            (port,) = free_ports(1)
            variables |= local | path | {"PAGEQUILT_PROBE_PORT": port}
            command = [*image_entrypoint(), *container["args"]]
            pods.append(stack.enter_context(Server(command, tmp_path, port, variables)))
            for kind in ("startupProbe", "livenessProbe", "readinessProbe"):
                assert container[kind]["httpGet"]["port"] == "probes"
                probes.append(f"http://127.0.0.1:{port}{container[kind]['httpGet']['path']}")
        stack.callback(lambda: [print(pod.log.read_text()) for pod in pods])

        async with client_for(server_environment) as api:

            async def passes(probe):
                with suppress(httpx.TransportError):
                    return (await api.get(probe)).status_code == 200

            for probe in probes:
                await eventually(lambda probe=probe: passes(probe), probe, seconds=240)
            quilt = Quilt(api)
            site.publish(document("<div id=weather><h2>Weather</h2><p>Snow all day</p></div>"))
            weather = await quilt.pin(await quilt.add_source(site.url, cookies="a=1"), "#weather")
            assert site.requests_for()[-1].headers["cookie"] == "a=1"
            assert "Snow" in await quilt.text_of(weather)

        assert [pod.end(signal.SIGTERM, group=False) for pod in pods] == [0] * 6


def test_compose_runs_every_service_and_lane_with_real_settings():
    text = re.sub(r"\$\{SECRET_KEY.*?\}", KEY, (ROOT / "deploy" / "compose.yaml").read_text())
    services = yaml.safe_load(text)["services"]
    ours = [service for service in services.values() if "build" in service]

    assert {tuple(service["command"]) for service in ours} == {("run", name) for name in SERVICES}
    lanes = {}
    for service in ours:
        assert not list(unknown_variables(service["environment"]))
        settings = read_settings(service["environment"])
        assert bool(settings.secret_key) == (service["command"][1] in ("composer", "fetcher"))
        if service["command"][1] == "fetcher":
            lanes[service["build"]["target"]] = settings.lanes
    assert lanes == {"plain": ("http",), "browser": ("render",)}


def test_the_dockerfiles_install_steps_give_a_server_that_starts(tmp_path, environment):
    source, prefix = tmp_path / "source", tmp_path / "opt"
    source.mkdir()
    allowed = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.M)
    clean = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    for keyword, text in dockerfile_stage("build"):
        if keyword == "COPY":
            *names, into = text.split()
            assert set(names) <= set(allowed)
            for name in names:
                copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
                copy(ROOT / name, source / into)
        elif keyword == "RUN":
            command = re.sub("^python", sys.executable, text.replace("/opt/pagequilt", str(prefix)))
            subprocess.run(command, shell=True, cwd=source, env=clean, check=True)
    shutil.rmtree(source)
    subprocess.run([prefix / "bin" / "pip", "check"], env=clean, check=True)

    port = int(environment["PAGEQUILT_PORT"])
    with Server([prefix / "bin" / "pagequilt", "serve"], tmp_path, port, environment) as server:
        server.start()
        answer = httpx.get(f"http://127.0.0.1:{port}/readyz", timeout=60, trust_env=False)
        assert answer.status_code == 200


@pytest.mark.usefixtures("quilt")
def test_alert_rules_use_only_metrics_that_exist():
    named = set(re.findall(r"pagequilt_\w+", (ROOT / "deploy/prometheus/alerts.yaml").read_text()))
    endings = {"counter": "_total", "histogram": "_bucket"}

    assert named <= {metric.name + endings.get(metric.type, "") for metric in REGISTRY.collect()}
