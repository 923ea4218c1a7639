"""One running browser: its processes, its pipe and its proxy."""

import asyncio
import os
import shutil
import signal
import socket
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self

from pagequilt.errors import FetchError
from pagequilt.settings import PREFIX
from pagequilt_fetcher.browser.devtools import BrowserGoneError, Connection
from pagequilt_fetcher.browser.proxy import GuardedProxy

START_SECONDS = 60.0
SCRIPT_MEMORY_MB = 1024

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


class Chromium:
    def __init__(
        self,
        keeper: asyncio.subprocess.Process,
        connection: Connection,
        proxy: GuardedProxy,
        folder: Path,
    ) -> None:
        self.connection = connection
        self.proxy = proxy
        self._keeper = keeper
        self._folder = folder

    @classmethod
    async def start(cls, program: str, proxy: GuardedProxy, *, sandbox: bool) -> Self:
        folder = Path(tempfile.mkdtemp(prefix="pagequilt-browser-"))
        flags = [
            *_FLAGS,
            f"--proxy-server=socks5://127.0.0.1:{proxy.port}",
            f"--user-data-dir={folder / 'profile'}",
            *([] if sandbox and os.geteuid() != 0 else ["--no-sandbox"]),
        ]
        environment = {k: v for k, v in os.environ.items() if not k.startswith(PREFIX)}
        ours, theirs = socket.socketpair()
        with theirs:
            keeper = await asyncio.create_subprocess_exec(
                *("/bin/sh", "-c", _KEEPER, "pagequilt-browser", program, *flags),
                stdin=asyncio.subprocess.PIPE,
                stdout=theirs.fileno(),
                stderr=asyncio.subprocess.DEVNULL,
                env=environment | {"TMPDIR": str(folder)},
                start_new_session=True,
            )
        _, connection = await asyncio.get_running_loop().create_connection(Connection, sock=ours)
        browser = cls(keeper, connection, proxy, folder)
        try:
            if not await browser.answers_within(START_SECONDS):
                raise browser._failure_to_start(program)
        except BaseException:
            await browser.stop()
            raise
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
            with suppress(ProcessLookupError):
                os.killpg(self._keeper.pid, signal.SIGKILL)  # it holds nothing worth saving
        self.connection.close()
        await self.proxy.close()
        await self._keeper.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _failure_to_start(self, program: str) -> FetchError:
        said = (self._folder / "log").read_text(errors="replace").strip()
        if "sandbox" in said.lower():
            reason = (
                "its sandbox does not work here. Allow user namespaces, or in a container "
                "set PAGEQUILT_BROWSER_SANDBOX=false."
            )
        else:
            reason = said[-300:] or "it gave no answer."
        return FetchError("no_browser", f"The browser {program} did not start: {reason}")
