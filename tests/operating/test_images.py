"""Both images, built from the Dockerfile and run as their own user."""

import asyncio
import json
import re
import shutil
from contextlib import asynccontextmanager, suppress

import psutil
import pytest

from tests.events.subscribers import Receiver, follow
from tests.operating.images import Buildah
from tests.support.mail import running_mailbox
from tests.support.quilt import Quilt, client_for
from tests.support.servers.server import Server
from tests.support.site import document
from tests.support.waiting import eventually

pytestmark = [pytest.mark.long, pytest.mark.timeout(2400)]

SCRIPTED = document("<p id=price></p><script>price.append('Drawn by' + ' a script')</script>")


@pytest.fixture(scope="module")
def buildah(tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    buildah = Buildah(folder)
    buildah.make_base()
    yield buildah
    shutil.rmtree(folder)  # gigabytes


@asynccontextmanager
async def running_image(buildah, target, environment, folder):
    await asyncio.to_thread(buildah.build, target)
    del environment["PAGEQUILT_DATA"]
    environment |= {"PAGEQUILT_HOST": "127.0.0.1"}
    command = buildah.run_command(target, environment)
    with Server(command, folder, int(environment["PAGEQUILT_PORT"])) as server:
        try:
            await asyncio.to_thread(server.start)
            async with client_for(environment) as api:
                await (quilt := Quilt(api)).until_ready()
                yield quilt, server
        finally:
            print(server.log.read_text())
            for process in descendants_of(server):
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def descendants_of(server):
    return psutil.Process(server.pid).children(recursive=True)


@pytest.mark.parametrize("target", ["plain", "browser"])
async def test_an_image_does_the_main_job(buildah, target, environment, site, other_site, tmp_path):
    async with running_image(buildah, target, environment, tmp_path) as (quilt, server):
        block, receiver = await follow(quilt, site, "<p>Snow</p>"), Receiver(other_site)
        with running_mailbox() as mailbox:
            chat = other_site.publish("", "/chat").replace("http://", "json://")
            for url in (mailbox.url, chat):
                made = await quilt.post("/v1/notification-targets", {"name": "Ann", "url": url})
                await quilt.post("/v1/subscriptions", {"target_id": made["id"]})
            await quilt.post("/v1/subscriptions", {"url": receiver.url})

            await block.becomes("<p>Rain</p>")

            await receiver.has_taken(1)
            (mail,) = await eventually(lambda: mailbox.mails, "the mail")
            (message,) = await eventually(lambda: other_site.requests_for("/chat"), "the chat")
        assert "Rain" in mail.get_body().get_content()
        assert b"Rain" in message.body

        source = await quilt.add_source(site.publish(SCRIPTED, "/drawn"), render="always")
        if target == "browser":
            assert await quilt.text_of(await quilt.pin(source, "#price")) == "Drawn by a script"
            assert re.search(r"sandbox: (chromium|landlock)", server.log.read_text())
        else:
            assert "Rendering needs Chromium" in json.dumps(await quilt.source(source))
        ours = [each for each in descendants_of(server) if each.name() in ("tini", "pagequilt")]
        assert {each.name() for each in ours} == {"tini", "pagequilt"}  # workers have that name too
        assert {each.uids().effective for each in ours} == {10001}
