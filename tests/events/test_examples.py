import asyncio
import signal
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from tests.events.blocks import listing
from tests.events.subscribers import follow
from tests.support.quilt import ADMIN_TOKEN, quilt_in_process

EXAMPLES = Path(__file__).parents[2] / "examples"


@asynccontextmanager
async def example(name, *arguments):
    """Yields a function that reads the next line it prints."""
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        EXAMPLES / name,
        *arguments,
        stdout=asyncio.subprocess.PIPE,
        env={},
        # A test run in the background passes on an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )

    async def line():
        return (await asyncio.wait_for(process.stdout.readline(), 90)).decode().strip()

    try:
        assert (await line()).startswith("Waiting")
        yield line
    finally:
        process.send_signal(signal.SIGINT)
        assert await process.wait() == 0


async def test_the_webhook_subscriber_prints_changes_and_unsubscribes(quilt, news):
    async with example("webhook_subscriber.py", quilt.url, ADMIN_TOKEN) as line:
        await news.becomes(listing(*"CAB"))

        assert await line() == "1 component.updated On the board: 1 item added"
    assert (await quilt.get("/v1/subscriptions"))["items"] == []


async def test_pika_reads_cloudevents_from_the_exchange(server_environment, site):
    amqp_url = server_environment["PAGEQUILT_AMQP_URL"]
    async with (
        quilt_in_process(server_environment) as quilt,
        example("exchange_subscriber.py", amqp_url, "ours") as line,
    ):
        news = await follow(quilt, site, listing("A"))
        await news.becomes(listing("B"), None, listing("B"))

        assert [await line() for _ in range(3)] == [
            f"{seq} component.{type} {news.id}"
            for seq, type in enumerate(["updated", "missing", "recovered"], 1)
        ]
