"""One running browser: its processes, its pipe and its proxy."""

import asyncio
import logging
import os
import re
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal, Self

from pagequilt.errors import FetchError
from pagequilt.settings import Settings
from pagequilt_fetcher.browser import confinement
from pagequilt_fetcher.browser.authorities import add_authorities
from pagequilt_fetcher.browser.devtools import BrowserGoneError, Connection
from pagequilt_fetcher.browser.proxy import GuardedProxies

log = logging.getLogger(__name__)

START_SECONDS = 60.0
SCRIPT_MEMORY_MB = 1024

_ABOUT_SANDBOX = re.compile("sandbox|zygote|namespace", re.IGNORECASE)

Sandbox = Literal["chromium", "landlock", "optional"]  # see `confinement`
# All that the browser learns of the service's environment, where passwords and keys are.
_INHERITED = (
    *("PATH", "HOME", "LANG", "LANGUAGE", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "XDG_RUNTIME_DIR"),
    *("FONTCONFIG_FILE", "FONTCONFIG_PATH", "CHROME_DEVEL_SANDBOX"),
)

# The shell outlives a service that is killed outright. Its input then ends, and it takes the
# browser down, even one that is too stuck to notice that its pipe has closed.
_KEEPER = """
"$@" 3<&1 4>&1 </dev/null >/dev/null 2>"$TMPDIR/log" &
exec >/dev/null
read -r _
kill -KILL $!
rm -rf "$TMPDIR"
kill -KILL 0
"""
_FEATURES_OFF = (
    # With all frames in the page's process, one snapshot and one stream of events cover them.
    # Profiles still never share a process.
    "IsolateSandboxedIframes",
    "OriginKeyedProcessesByDefault",
    # Each of these builds something anew, or keeps something, for every page.
    "BackForwardCache",
    "RenderDocument",
    "ProactivelySwapBrowsingInstance",
    "SpareRendererForSitePerProcess",
    "PaintHolding",
    # These make requests that nobody asked for.
    "HttpsUpgrades",
    "Prerender2",
    "OptimizationHints",
    "MediaRouter",
    "Translate",
    "AutofillServerCommunication",
)
_FEATURES_ON = ("EnablePortBoundCookies", "NetworkServiceInProcess2")
_FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--password-store=basic",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # the proxy looks names up
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # the headless shell's spelling
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--block-new-web-contents",
    "--deny-permission-prompts",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-breakpad",
    "--disable-site-isolation-trials",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--mute-audio",
    "--hide-scrollbars",
    "--autoplay-policy=user-gesture-required",
    f"--js-flags=--max-old-space-size={SCRIPT_MEMORY_MB}",
    f"--disable-features={','.join(_FEATURES_OFF)}",
    f"--enable-features={','.join(_FEATURES_ON)}",
)


class _NoSandboxError(FetchError):
    def __init__(self, program: str) -> None:
        super().__init__(
            "no_browser",
            f"The browser {program} did not start: no sandbox works here. It needs user "
            "namespaces, or Linux 5.13 or later with Landlock. To render only pages that you "
            "trust, set PAGEQUILT_BROWSER_SANDBOX=false.",
        )


class Chromium:
    def __init__(
        self,
        keeper: asyncio.subprocess.Process,
        connection: Connection,
        proxies: GuardedProxies,
        folder: Path,
        sandbox: Sandbox,
    ) -> None:
        self.sandbox = sandbox
        self.connection = connection
        self.proxies = proxies
        self._keeper = keeper
        self._folder = folder

    @classmethod
    async def start(
        cls, program: str, new_proxies: Callable[[], GuardedProxies], settings: Settings
    ) -> Self:
        start = partial(cls._start, program, settings.data.resolve())
        if not settings.browser_sandbox:
            return await start(new_proxies(), "optional")
        # Chromium's own sandbox needs user namespaces, which most containers are denied.
        with suppress(_NoSandboxError):
            return await start(new_proxies(), "chromium")
        return await start(new_proxies(), "landlock")

    @classmethod
    async def _start(
        cls, program: str, data: Path, proxies: GuardedProxies, sandbox: Sandbox
    ) -> Self:
        folder = Path(tempfile.mkdtemp(prefix="pagequilt-browser-"))
        flags = [
            *_FLAGS,
            f"--proxy-server={proxies.way_through(None).url}",
            f"--user-data-dir={folder / 'profile'}",
            *([] if sandbox == "chromium" else ["--no-sandbox"]),
        ]
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        if await add_authorities(folder):
            environment["HOME"] = str(folder)
        ports = ",".join(str(each.port) for each in proxies.all)
        ours, theirs = socket.socketpair()
        with theirs:
            keeper = await asyncio.create_subprocess_exec(
                *("/bin/sh", "-c", _KEEPER, "pagequilt-browser"),
                *(sys.executable, "-I", "-S", confinement.__file__, sandbox, data, ports),
                *(program, *flags),
                stdin=asyncio.subprocess.PIPE,
                stdout=theirs.fileno(),
                stderr=asyncio.subprocess.DEVNULL,
                env=environment | {"TMPDIR": str(folder)},
                start_new_session=True,
            )
        _, connection = await asyncio.get_running_loop().create_connection(Connection, sock=ours)
        browser = cls(keeper, connection, proxies, folder, sandbox)
        try:
            if not await browser.answers_within(START_SECONDS):
                raise browser._failure_to_start(program)
        except BaseException:
            await browser.stop()
            raise
        log.info("the browser is running (sandbox: %s)", sandbox)
        return browser

    async def answers_within(self, seconds: float) -> bool:
        try:
            async with asyncio.timeout(seconds):
                await self.connection.ask("", "Browser.getVersion")
        except (TimeoutError, BrowserGoneError):
            return False
        return True

    async def stop(self) -> None:
        if self._keeper.returncode is None:
            # For a group whose processes have all ended, macOS raises the second.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._keeper.pid, signal.SIGKILL)  # it holds nothing worth saving
        self.connection.close()
        await self.proxies.close()
        await self._keeper.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _failure_to_start(self, program: str) -> FetchError:
        said = (self._folder / "log").read_text(errors="replace").strip()
        is_chromiums = self.sandbox == "chromium" and _ABOUT_SANDBOX.search(said)
        if is_chromiums or confinement.NO_SANDBOX in said:
            return _NoSandboxError(program)
        reason = said[-300:] or "it gave no answer."
        return FetchError("no_browser", f"The browser {program} did not start: {reason}")
