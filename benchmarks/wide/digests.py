"""Mail through an SMTP server on loopback: single alerts, and a digest of 10,000 changes."""

from benchmarks.serving import serve
from benchmarks.wide.stopwatch import Stopwatch
from tests.events.subscribers import until
from tests.support.mail import running_mailbox
from tests.support.site import document, running_site
from tests.support.waiting import eventually

BLOCKS = 100
CHECKS = 100
SINGLES = 100


def shop(check: int) -> str:
    return document(
        "".join(
            f"<section><h2>Book {n}</h2><p id=p{n}>£{500 + n - check}.99</p></section>"
            for n in range(BLOCKS)
        )
    )


async def run(watch: Stopwatch) -> None:
    with running_site() as site, running_mailbox() as mailbox:
        async with serve() as server:
            quilt, changes = server.quilt, BLOCKS * CHECKS
            await quilt.call("PUT", "/v1/mail-server", mailbox.server)
            await mailbox.confirm(quilt)
            source = await quilt.add_source(site.publish(shop(0)))
            for n in range(BLOCKS):
                await quilt.pin(source, f"#p{n}")
            wish = {"mail": True, "digest": {"every": "week"}}
            path = f"/v1/subscriptions/{(await quilt.post('/v1/subscriptions', wish))['id']}"
            for check in range(1, CHECKS + 1):
                site.publish(shop(check))
                await quilt.refresh(source)
            await until(quilt, path, waiting=changes)

            name = f"a digest of {changes:,} changes in {BLOCKS} blocks"
            await watch.request(server, f"{name}: its state while they wait", path)
            async with watch.timing(server, f"{name}: its preview"):
                await quilt.post("/v1/subscriptions/preview", wish)
            async with watch.timing(server, f"{name}: read, written and sent", "mail"):
                await quilt.post(f"{path}/retry")
                mail = await mailbox.next_mail()
            assert mail["Subject"].startswith(f"{changes:,} changes"), mail["Subject"]

            await quilt.call("PATCH", path, {"digest": None})
            async with watch.timing(server, "one change, sent at once", "mail", count=SINGLES):
                await quilt.post(
                    f"{path}/replay", {"source_id": source, "after": changes - SINGLES}
                )
                await eventually(lambda: len(mailbox.mails) == SINGLES, "a mail for each")
