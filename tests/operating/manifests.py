"""The deployment files, as the tests read them."""

import json
import re
import subprocess
from functools import cache
from pathlib import Path

import yaml

from tests.support.servers.installing import conda_program

ROOT = Path(__file__).parents[2]
KUBERNETES = "1.34.3"
OVERLAYS = ("production", "keda", "trial")


def kubectl():
    return conda_program("kubectl", "kubernetes-client", KUBERNETES)


@cache
def rendered(overlay):
    command = [*kubectl(), "kustomize", ROOT / "deploy" / "k8s" / "overlays" / overlay]
    return list(yaml.safe_load_all(subprocess.check_output(command)))


def of_kind(objects, kind):
    return {each["metadata"]["name"]: each for each in objects if each["kind"] == kind}


def dockerfile_stage(name):
    """A stage's instructions, as (keyword, text)."""
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")
    stage = re.search(rf"^FROM \S+ AS {name}\n(.*?)(?=^FROM |\Z)", text, re.M | re.S)[1]
    return re.findall(r"^([A-Z]+) (.*)", stage, re.M)


def image_entrypoint():
    return json.loads(dict(dockerfile_stage("base"))["ENTRYPOINT"])


def image_settings(image):
    """The PAGEQUILT_* variables that an image sets."""
    stages = ["base", "browser"] if "browser" in image else ["base"]
    lines = [
        text for name in stages for keyword, text in dockerfile_stage(name) if keyword == "ENV"
    ]
    return dict(re.findall(r"(PAGEQUILT_\w+)=(\S+)", " ".join(lines)))
