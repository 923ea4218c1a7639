"""`pagequilt import TOOL FILE`: hand another tool's file to the running server, and report."""

import asyncio
import json
import os
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import Any, get_args
from zipfile import ZIP_DEFLATED, ZipFile

import httpx
from tqdm import tqdm

from pagequilt.durations import DAY
from pagequilt.errors import InputError, PagequiltError
from pagequilt.records.accounts import FIRST_ADMIN_ID, Credential, User
from pagequilt.records.imports import Tool
from pagequilt.settings import Settings
from pagequilt_composer.imports.backup_names import SETTINGS_FILE
from pagequilt_launcher.control_characters import CONTROLS
from pagequilt_launcher.options import add_address_options, add_data_option, settings_of

POLL_SECONDS = 0.5
_STATES = {
    "pending": "to be checked",
    "waiting": "waiting",
    "unmatched": "not found",
    "imported": "whole",
    "partial": "in part",
    "refused": "not imported",
    "known": "already here",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("tool", choices=get_args(Tool), help="where the file is from")
    parser.add_argument("file", metavar="FILE", help="as that tool saves it; - for standard input")
    parser.add_argument("--preview", action="store_true", help="only say what would come")
    parser.add_argument("--no-wait", action="store_true", help="end before the pages are checked")
    parser.add_argument("--json", action="store_true", help="print a line for each watch")
    parser.add_argument(
        "--user", metavar="NAME", help="for whom (default: the first administrator)"
    )
    parser.add_argument(
        "--server", metavar="URL", help="another server, whose API token is in QUILT_TOKEN"
    )
    add_data_option(parser)
    add_address_options(parser)


def run(arguments: Namespace) -> int:
    """1 if the preview names a quota that is in the way."""
    try:
        body = _body(arguments.tool, arguments.file)
    except OSError as error:
        raise InputError(f"Cannot read {arguments.file}: {error.strerror}.") from None
    return asyncio.run(_import(arguments, settings_of(arguments), body))


def _body(tool: Tool, name: str) -> bytes:
    if name == "-":
        return sys.stdin.buffer.read()
    if tool == "changedetection":
        # Snapshots and screenshots are most of a backup, and the server has no use for them.
        with suppress(Exception), ZipFile(name) as whole:  # the server says what is wrong with it
            with ZipFile(slim := BytesIO(), "w", ZIP_DEFLATED) as archive:
                for member in filter(SETTINGS_FILE.search, whole.namelist()):
                    archive.writestr(member, whole.read(member))
            return slim.getvalue()
    return Path(name).read_bytes()


async def _import(arguments: Namespace, settings: Settings, body: bytes) -> int:
    async with _token(arguments, settings) as token:
        url = arguments.server or settings.model_copy(update={"public_url": None}).base_url
        headers = {"Authorization": f"Bearer {token}"}
        try:
            async with httpx.AsyncClient(
                base_url=url, headers=headers, timeout=300, trust_env=bool(arguments.server)
            ) as api:
                path, query = f"/v1/import/{arguments.tool}", {"preview": arguments.preview}
                report = _answer(await api.post(path, content=body, params=query))
                if not (arguments.preview or arguments.no_wait):
                    report |= await _settled(api, report)
        except (httpx.TransportError, httpx.InvalidURL):
            raise PagequiltError(f"No pagequilt answers at {url}. Start it first.") from None
    for line in map(json.dumps, report["watches"]) if arguments.json else _lines(report):
        print(CONTROLS.sub(" ", line))
    if report["refusal"]:
        print(report["refusal"], file=sys.stderr)
    return 1 if report["refusal"] else 0


@asynccontextmanager
async def _token(arguments: Namespace, settings: Settings) -> AsyncIterator[str]:
    """Whoever can reach the data may act for any user, as with `pagequilt sign-in`."""
    if arguments.server:
        if arguments.user or not os.environ.get("QUILT_TOKEN"):
            raise InputError(
                "With --server, put your API token in QUILT_TOKEN, and give no --user."
            )
        yield os.environ["QUILT_TOKEN"].strip()
    elif settings.admin_token and not arguments.user:
        yield settings.admin_token.get_secret_value()
    else:
        from pagequilt_composer.accounts.users import user_named
        from pagequilt_composer.http.credentials import issue
        from pagequilt_launcher.wiring import open_store, require_data

        require_data(settings, unless_on=settings.mongo_url)
        async with open_store(settings) as store:
            name = arguments.user
            user = await (user_named(store, name) if name else store.get(User, FIRST_ADMIN_ID))
            if user is None:
                raise InputError(f"There is no user named {name or FIRST_ADMIN_ID!r}.")
            token, made = await issue(
                store, time.time(), user.id, "token", seconds=DAY, name="import"
            )
            try:
                yield token
            finally:
                await store.delete(Credential, made.id)


def _answer(response: httpx.Response) -> Any:
    try:
        answer = response.json()
        if response.is_success:
            return answer
        raise PagequiltError(CONTROLS.sub(" ", answer["detail"]))
    except (ValueError, KeyError, TypeError):
        raise PagequiltError(f"The server answered {response.status_code}.") from None


async def _settled(api: httpx.AsyncClient, report: dict[str, Any]) -> dict[str, Any]:
    path, counts = f"/v1/imports/{report['id']}", report["counts"]
    with tqdm(total=report["total"], unit=" watches", disable=None, leave=False) as progress:
        while counts["pending"]:
            progress.update(report["total"] - counts["pending"] - progress.n)
            await asyncio.sleep(POLL_SECONDS)
            counts = _answer(await api.get(path))["counts"]
    watches: list[Any] = []
    after = ""
    while after is not None:
        part = _answer(await api.get(f"{path}/watches", params={"limit": 1000, "after": after}))
        watches, after = [*watches, *part["items"]], part["next"]
    return {"counts": counts, "watches": watches}


def _lines(report: dict[str, Any]) -> Iterator[str]:
    for watch in report["watches"]:
        yield f"{_STATES[watch['state']]}: {watch['title']} {watch['url']}".replace(":  ", ": ")
        if watch["reason"]:
            yield f"    {watch['reason']}"
        if came := [*watch["came"], *(f"{each} (to come)" for each in watch["awaited"])]:
            yield f"    + {'; '.join(came)}"
        yield from (f"    - {each['what']}. {each['why']}" for each in watch["left"])
    yield ""
    yield from report["notes"]
    counts = ", ".join(f"{n:,} {_STATES[state]}" for state, n in report["counts"].items() if n)
    yield f"{counts}." + " This was a preview: nothing was added." * (report["id"] is None)
