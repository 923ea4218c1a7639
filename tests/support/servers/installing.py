"""Programs that the tests need: from Debian, or from conda-forge into a cache folder."""

import asyncio
import fcntl
import os
import platform
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pagequilt-tests")
GLIBC = "2.28"


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@contextmanager
def _alone():
    """Test processes that start together install each thing once."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def debian_program(program, package):
    """The path of a program, whose package is installed first if we may do that."""
    if not shutil.which(program) and os.geteuid() == 0 and shutil.which("apt-get"):
        with _alone():
            if not shutil.which(program):
                _apt_get("update")
                _apt_get("install", "--no-install-recommends", package)
    return shutil.which(program) or unavailable(f"needs {program}: apt-get install {package}")


def _apt_get(*arguments):
    subprocess.run(
        ["apt-get", "-qq", "--yes", "-o", "DPkg::Lock::Timeout=120", *arguments],
        env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"},
        check=False,
    )


def conda_program(program, package, version):
    """The command that runs a linux-64 program from conda-forge, emulated on other processors."""
    if platform.system() != "Linux":
        unavailable(f"{program} is installed only on Linux")
    prefix = CACHE / f"{package}-{version}"
    with _alone():
        if not (prefix / "installed").exists():
            try:
                # In a thread, because the caller may be inside an event loop.
                with ThreadPoolExecutor(1) as thread:
                    thread.submit(asyncio.run, _install(f"{package}={version}", prefix)).result()
            except Exception as error:
                unavailable(f"could not install {package} {version} from conda-forge: {error}")
            (prefix / "installed").touch()
    command = [str(prefix / "bin" / program)]
    if platform.machine() == "x86_64":
        return command
    sysroot = prefix / "x86_64-conda-linux-gnu" / "sysroot"
    return [debian_program("qemu-x86_64", "qemu-user"), "-cpu", "max", "-L", str(sysroot), *command]


async def _install(spec, prefix):
    import rattler
    from rattler.package import BuildString

    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), BuildString("0")
        )
        for name, version in {"__glibc": GLIBC, "__linux": "5.10", "__unix": "0"}.items()
    ]
    packages = await rattler.solve(
        ["conda-forge"],
        [spec, f"sysroot_linux-64={GLIBC}"],
        platforms=["linux-64", "noarch"],
        virtual_packages=system,
    )
    await rattler.install(
        packages, prefix, platform=rattler.Subdir("linux-64"), show_progress=False
    )
