"""schemathesis against the whole OpenAPI document."""

import asyncio
import os
import sys

import pytest

from tests.events.blocks import listing
from tests.events.subscribers import follow, subscribe
from tests.support.quilt import ADMIN_TOKEN, quilt_in_process

CHECKS = (
    *("not_a_server_error", "status_code_conformance", "content_type_conformance"),
    *("response_schema_conformance", "response_headers_conformance", "ignored_auth"),
)


async def seed(environment, site, receiver):
    """Real ids for the path parameters, so that requests get past the 404."""
    async with quilt_in_process(environment) as quilt:
        news = await follow(quilt, site, listing("A"))
        path, _ = await subscribe(quilt, receiver)
        await news.becomes(listing("B"))
        page = await quilt.post("/v1/pages", {"title": "Mine", "components": [news.id]})
        feed = await quilt.post("/v1/feeds", {"page_id": page["id"]})
        return {
            "path.source_id": news.source,
            "path.component_id": news.id,
            "path.page_id": page["id"],
            "path.feed_id": feed["id"],
            "path.subscription_id": path.rpartition("/")[2],
            "path.delivery_id": (await quilt.post(f"{path}/test"))["id"],
            "query.from": (await quilt.events(news.source))[0]["data"]["previous_clip"],
        }


@pytest.mark.parametrize(
    ("phases", "examples"),
    [
        ("fuzzing", 4),
        pytest.param("coverage,fuzzing", 40, marks=[pytest.mark.long, pytest.mark.timeout(3000)]),
    ],
)
async def test_generated_requests_get_the_answers_that_are_described(
    environment, site, receiver, tmp_path, phases, examples
):
    known = await seed(environment, site, receiver)
    (tmp_path / "schemathesis.toml").write_text(
        "[parameters]\n" + "".join(f'"{name}" = "{value}"\n' for name, value in known.items())
    )
    # Generated URLs must reach nothing: no fetcher runs, and the guard allows no network at all.
    sealed = environment | {"PAGEQUILT_ALLOW_NETWORKS": ""}

    async with quilt_in_process(sealed, ["composer"]) as quilt:
        assert quilt.runtime.settings.only_allowed_networks
        assert not quilt.runtime.settings.allow_networks
        # Deletions come last, so that the other requests find something.
        for methods in ("--exclude-method", "--include-method"):
            fuzzer = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "schemathesis.cli", "run", f"{quilt.url}/openapi.json"),
                *(methods, "DELETE", "--header", f"Authorization: Bearer {ADMIN_TOKEN}"),
                # Streams never end, and Apprise does not pass the guard.
                *("--exclude-path-regex", "/(stream|live|progress)$"),
                *("--exclude-operation-id", "create_target"),
                *("--checks", ",".join(CHECKS), "--phases", phases, f"--max-examples={examples}"),
                *("--seed=6", "--max-redirects=0", "--request-timeout=90", "--no-shrink"),
                *("--generation-database=none", "--suppress-health-check=all", "--no-color"),
                cwd=tmp_path,
                env={"PATH": os.environ["PATH"]},
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
            )
            report = (await fuzzer.communicate())[0].decode()
            print(report)
            assert fuzzer.returncode == 0
