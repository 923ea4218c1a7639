"""Building and running the images with buildah, which needs no container engine or registry."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.operating.manifests import ROOT
from tests.support.servers.installing import CACHE, debian_program, unavailable

BASE = "pagequilt-base"
_PACKAGES = "python3,python3-venv,python-is-python3,ca-certificates"
_CERTIFICATES = "etc/ssl/certs/ca-certificates.crt"


class Buildah:
    def __init__(self, folder):
        if os.geteuid() != 0:
            unavailable("building the images needs root")
        self._command = [
            *(debian_program("buildah", "buildah"), "--storage-driver", "vfs"),
            *("--root", folder / "store", "--runroot", folder / "run"),
        ]

    def __call__(self, *arguments):
        return subprocess.check_output([*self._command, *arguments], text=True).strip()

    def make_base(self):
        """A Debian with Python stands in for the Dockerfile's base image."""
        container = self("from", "scratch")
        self("add", "--quiet", container, _debian_root(), "/")
        path = "PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
        self("config", "--env", path, "--env", f"PIP_CERT=/{_CERTIFICATES}", container)
        self("commit", "--quiet", "--rm", container, BASE)

    def build(self, target):
        self(
            *("bud", "--isolation", "chroot", "--pull-never", "--build-arg", f"BASE={BASE}"),
            *("--target", target, "--tag", f"pagequilt-{target}", ROOT),
        )

    def run_command(self, target, environment):
        """What starts the image as an engine would: its user, entry point and command."""
        image = f"pagequilt-{target}"
        config = json.loads(self("inspect", "--type", "image", image))["OCIv1"]["config"]
        return [
            *(*self._command, "run", "--isolation", "chroot", "--cap-drop", "all"),
            *(f"--env={name}={value}" for name, value in environment.items()),
            *(self("from", "--pull-never", image), "--", *config["Entrypoint"], *config["Cmd"]),
        ]


def _debian_root():
    """It gets its packages as this machine does."""
    root = CACHE / "bookworm"
    if not (root / "etc/finished").exists():
        shutil.rmtree(root, ignore_errors=True)
        debootstrap = debian_program("debootstrap", "debootstrap")
        options = ("--variant=minbase", f"--include={_PACKAGES}")
        subprocess.run(
            [debootstrap, *options, "bookworm", root, *_debian_mirrors()[:1]], check=True
        )
        (root / "etc/finished").touch()
    for name in ("etc/apt/apt.conf.d", "usr/local/share/ca-certificates"):
        shutil.copytree(Path("/", name), root / name, dirs_exist_ok=True)
    shutil.copy(Path("/", _CERTIFICATES), root / _CERTIFICATES)
    if sources := _debian_sources():
        (root / "etc/apt/sources.list").write_text(
            "".join(f"deb {each} main\n" for each in sources)
        )
    return root


def _debian_sources():
    """This machine's, as "ADDRESS SUITE", with the main suite first."""
    listing = ["apt-get", "indextargets", "--format", "$(REPO_URI) $(CODENAME)", "Origin: Debian"]
    sources = set(subprocess.check_output(listing, text=True).splitlines())
    return sorted((each for each in sources if " bookworm" in each), key=len)


def _debian_mirrors():
    return [each.split()[0] for each in _debian_sources()]
