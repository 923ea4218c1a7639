"""The deployment files, before the programs that will read them: `make test-k8s`."""

import copy
import json
import os
import secrets
import ssl
import subprocess
from contextlib import suppress

import httpx
import pytest
import trustme
import yaml

from tests.operating.manifests import KUBERNETES, OVERLAYS, ROOT, kubectl, of_kind, rendered
from tests.support.servers.installing import conda_program, debian_program
from tests.support.servers.server import Server, free_ports

pytestmark = [pytest.mark.long, pytest.mark.timeout(900)]


class ApiServer(Server):
    def __init__(self, folder, etcd_url):
        (port,) = free_ports(1)
        self._token = secrets.token_hex()
        self._authority = folder / "authority.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self._authority)
        certificate = authority.issue_cert("127.0.0.1")
        certificate.cert_chain_pems[0].write_to_path(folder / "certificate.pem")
        certificate.private_key_pem.write_to_path(folder / "key.pem")
        (folder / "tokens.csv").write_text(f"{self._token},admin,1,system:masters\n")
        command = [
            *conda_program("kube-apiserver", "kubernetes-server", KUBERNETES),
            f"--etcd-servers={etcd_url}",
            f"--secure-port={port}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--tls-cert-file=certificate.pem",
            "--tls-private-key-file=key.pem",
            "--token-auth-file=tokens.csv",
            "--service-account-key-file=key.pem",
            "--service-account-signing-key-file=key.pem",
            "--service-account-issuer=https://localhost",
            "--service-cluster-ip-range=10.96.0.0/24",
        ]
        super().__init__(command, folder, port)

    def answers(self):
        with suppress(httpx.TransportError):
            return httpx.get(
                f"https://127.0.0.1:{self.port}/readyz",
                headers={"Authorization": f"Bearer {self._token}"},
                verify=ssl.create_default_context(cafile=self._authority),
                trust_env=False,
            ).is_success
        return False

    def apply(self, objects, *options):
        """Warnings count as errors, among them those of the Pod Security Standards."""
        command = [
            *kubectl(),
            *("--kubeconfig", os.devnull, "--cache-dir", self._folder / "cache"),
            *("--server", f"https://127.0.0.1:{self.port}", "--token", self._token),
            *("--certificate-authority", self._authority, "--warnings-as-errors"),
            *("apply", "--server-side", "--filename", "-", *options),
        ]
        return subprocess.run(command, input=yaml.dump_all(objects), capture_output=True, text=True)


@pytest.fixture(scope="module")
def api_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kubernetes")
    port, peer_port = free_ports(2)
    url, peer = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{peer_port}"
    command = [
        debian_program("etcd", "etcd-server"),
        *("--listen-client-urls", url, "--advertise-client-urls", url),
        *("--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer),
        *("--initial-cluster", f"default={peer}", "--data-dir", "etcd"),
    ]
    with Server(command, folder, port, {"ETCD_UNSUPPORTED_ARCH": "arm64"}) as etcd:
        etcd.start()
        with ApiServer(folder, url) as server:
            server.start()
            made = server.apply(of_kind(rendered("trial"), "Namespace").values())
            assert made.returncode == 0, made.stderr
            yield server


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_the_api_server_takes_the_overlay(api_server, overlay):
    built_in = [each for each in rendered(overlay) if not each["apiVersion"].startswith("keda.sh")]

    result = api_server.apply(built_in, "--dry-run=server")

    assert result.returncode == 0, result.stderr
    assert len(result.stdout.splitlines()) == len(built_in)


def test_it_would_refuse_a_wrong_selector_or_a_lax_pod(api_server):
    deployments = copy.deepcopy(of_kind(rendered("production"), "Deployment"))
    deployments["fetcher"]["spec"]["selector"]["matchLabels"]["stray"] = "label"
    del deployments["trainer"]["spec"]["template"]["spec"]["securityContext"]

    result = api_server.apply(deployments.values(), "--dry-run=server")

    assert result.returncode != 0
    assert "`selector` does not match" in result.stderr
    assert "would violate PodSecurity" in result.stderr


def test_compose_reads_its_file():
    compose = conda_program("docker-compose", "docker-compose", "5.5.1")
    command = [*compose, "--file", ROOT / "deploy" / "compose.yaml", "config", "--format", "json"]

    given = {"SERVER_PASSWORD": "pw", "SECRET_KEY": "k" * 32}
    model = json.loads(subprocess.check_output(command, env=os.environ | given))

    renderer = model["services"]["renderer"]
    assert renderer["environment"]["PAGEQUILT_AMQP_URL"] == "amqp://pagequilt:pw@rabbitmq/"
    assert renderer["build"]["context"] == str(ROOT)


def test_prometheus_fires_each_alert_on_its_fault_and_none_when_all_is_well(tmp_path):
    rules = ROOT / "deploy" / "prometheus" / "alerts.yaml"
    well = {
        'pagequilt_ready{part="bus"}': "1x480",
        'pagequilt_queue_depth{queue="q"}': "5x480",
        'pagequilt_messages_total{queue="q",outcome="done"}': "0+9x480",
        'pagequilt_queue_lag_seconds_bucket{queue="q",le="120"}': "0+9x480",
        'pagequilt_queue_lag_seconds_bucket{queue="q",le="600"}': "0+9x480",
        'pagequilt_queue_lag_seconds_bucket{queue="q",le="+Inf"}': "0+9x480",
        "pagequilt_schedule_lag_seconds": "1x480",
        "pagequilt_parked_messages": "0x480",
        'pagequilt_fetches_total{outcome="unchanged"}': "0+9x480",
        'pagequilt_fetches_total{outcome="timeout"}': "0+1x480",
        "pagequilt_sources_with_missing_components": "40x480",
        'pagequilt_deliveries_total{outcome="delivered"}': "0+9x480",
    }
    faults = {
        "Absent": ('pagequilt_ready{part="bus"}', "1x10"),
        "NotReady": ('pagequilt_ready{part="bus"}', "0x480"),
        "QueueStalled": ('pagequilt_queue_depth{queue="unserved"}', "1x480"),
        "QueueLagging": ('pagequilt_queue_lag_seconds_bucket{queue="q",le="120"}', "0x480"),
        "ChecksLate": ("pagequilt_schedule_lag_seconds", "0+60x480"),
        "MessagesParked": ("pagequilt_parked_messages", "1x480"),
        "FetchesFailing": ('pagequilt_fetches_total{outcome="timeout"}', "0+90x480"),
        "ComponentsGoingMissing": ("pagequilt_sources_with_missing_components", "40x400 99x80"),
        "DeliveriesFailing": ('pagequilt_deliveries_total{outcome="failed"}', "0+90x480"),
    }

    def case(series, names):
        firing = [{"labels": f'{{alertname="Pagequilt{name}"}}', "value": 1} for name in names]
        query = 'count by (alertname) (ALERTS{alertstate="firing"})'
        return {
            "interval": "1m",
            "input_series": [{"series": name, "values": each} for name, each in series.items()],
            "promql_expr_test": [{"expr": query, "eval_time": "8h", "exp_samples": firing}],
        }

    cases = [case(well, [])] + [
        case(well | dict([fault]), [name]) for name, fault in faults.items()
    ]
    taken_and_stuck = {'pagequilt_queue_held{queue="stuck"}': "1x480"}
    cases.append(case(well | taken_and_stuck, ["QueueStalled"]))
    plan = {"rule_files": [str(rules)], "evaluation_interval": "5m", "tests": cases}
    (tmp_path / "cases.yaml").write_text(yaml.dump(plan))
    promtool = debian_program("promtool", "prometheus")

    subprocess.run([promtool, "test", "rules", tmp_path / "cases.yaml"], check=True)
    assert rules.read_text().count("- alert:") == len(faults)
