import json
from dataclasses import dataclass

from tests.support.site import Answer, document
from tests.support.waiting import eventually


def page_with(block):
    box = f"<section id=block class=watched><h1>On the board</h1>{block}</section>" if block else ""
    return document(f"<nav><a href=/>Home</a></nav>{box}<footer>A site about all things</footer>")


@dataclass
class Followed:
    quilt: object
    site: object
    path: str
    source: str
    id: str

    async def becomes(self, *blocks):
        """None takes the block off the page."""
        for block in blocks:
            self.site.publish(page_with(block), self.path)
            await self.quilt.refresh(self.source)


async def follow(quilt, site, block, path="/"):
    source = await quilt.add_source(site.publish(page_with(block), path))
    return Followed(quilt, site, path, source, await quilt.pin(source, "#block"))


class Receiver:
    """A webhook endpoint. `status` is a number, or a function from an event to one."""

    def __init__(self, site, path="/hook"):
        self.status = 200
        self.headers = {}
        self.requests = []
        self.taken = []
        self.url = site.publish(self._answer, path)

    def _answer(self, request):
        event = json.loads(request.body)
        status = self.status(event) if callable(self.status) else self.status
        self.requests.append(request)
        if status == 200:
            self.taken.append(event)
        return Answer("Said the receiver", status, self.headers)

    @property
    def numbers(self):
        return [event["data"].get("seq") for event in self.taken]

    async def has_taken(self, count):
        await eventually(lambda: len(self.taken) >= count, f"{count} webhooks")


async def subscribe(quilt, receiver, **fields):
    """The subscription's path, and its secret."""
    created = await quilt.post("/v1/subscriptions", {"url": receiver.url} | fields)
    return f"/v1/subscriptions/{created['id']}", created["secret"]


async def until(quilt, path, **fields):
    async def has_them():
        found = await quilt.get(path)
        return fields.items() <= found.items() and found

    return await eventually(has_them, f"{path} to have {fields}")
