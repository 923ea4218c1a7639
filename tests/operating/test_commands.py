"""`doctor`, `parked` and `sign-in`."""

import json

from pagequilt.bus import Message
from pagequilt.messages.queues import SAMPLES
from pagequilt.records.accounts import FIRST_ADMIN_ID, User
from pagequilt.store.mongo import open_mongo
from tests.support.browser import require_browser
from tests.support.waiting import eventually


def findings(result):
    """The last of each check."""
    lines = map(json.loads, result.stdout.splitlines())
    return {line["check"]: (line["verdict"], line["detail"]) for line in lines}


async def test_doctor_passes_a_sound_installation_and_creates_nothing(pagequilt, tmp_path):
    result = await pagequilt("doctor", "--json", browser=require_browser(), contact="a@b.example")

    assert result.returncode == 0, result.said
    assert "rendered a page" in findings(result)["browser"][1]
    assert not (tmp_path / "data").exists()


async def test_doctor_tries_the_real_servers(pagequilt, mongo_url, amqp_url):
    result = await pagequilt("doctor", mongo_url=mongo_url, amqp_url=amqp_url, lanes="http")

    assert result.returncode == 0
    assert "MongoDB takes writes" in result.said and "RabbitMQ" in result.said


async def test_doctor_names_each_fault_and_no_password(pagequilt, mongo_url, amqp_url):
    wrong = await pagequilt(
        *("doctor", "--json"),
        mongo_url=mongo_url.replace("//", "//someone:hunter2@"),
        amqp_url=amqp_url.replace(":guest@", ":hunter2@"),
        browser="/no/such/browser",
    )
    unescaped = await pagequilt(
        *("doctor", "--json"),
        mongo_url=mongo_url.replace("//", "//someone:hunter2/x@"),
        amqp_url=amqp_url.replace(":guest@", ":hunter2/x@"),
        lanes="http",
    )
    no_host = await pagequilt("doctor", amqp_url=f"{amqp_url}-absent", lanes="http")
    invalid = await pagequilt("doctor", amqp_url="http://guest:hunter2@localhost")

    for result in (wrong, unescaped, no_host, invalid):
        assert result.returncode == 1
        assert "hunter2" not in result.said
    assert "refused PAGEQUILT_MONGO_URL's user" in findings(wrong)["store"][1]
    assert "refused the user name or password" in findings(wrong)["broker"][1]
    assert findings(wrong)["browser"][0] == "failed"
    assert all("percent-encoded" in findings(unescaped)[part][1] for part in ("store", "broker"))
    assert "virtual host" in no_host.said
    assert "must start with amqp://" in invalid.said


async def test_sign_in_needs_no_data_folder_on_mongodb(pagequilt, mongo_url):
    async with open_mongo(mongo_url) as store:
        await store.put(User(id=FIRST_ADMIN_ID, name="admin", created_at=0))

    result = await pagequilt("sign-in", mongo_url=mongo_url)

    assert result.returncode == 0 and "/#welcome=" in result.said, result.said


class Garbled(Message):
    text: str = "\x1b[2J\u202e"

    @property
    def topic(self):
        return "samples.stored"


async def test_parked_messages_are_listed_replayed_and_discarded_beside_a_server(
    pagequilt, runtime
):
    bus, attempts = runtime.bus, []

    async def train(message):
        attempts.append(message)

    async with bus.consume(SAMPLES, train):
        await bus.publish(Garbled())
        await eventually(bus.count_parked)
        shown = await pagequilt("parked")
        (line,) = (await pagequilt("parked", "list", "--json")).stdout.splitlines()
        assert "replayed: 1" in (await pagequilt("parked", "replay")).said
        await eventually(bus.count_parked, "the running consumer to find it, and park it again")
        assert "discarded: 1" in (await pagequilt("parked", "discard")).said

    assert "Malformed message: component_ids" in shown.said and "\u202e" not in shown.said
    assert json.loads(line)["queue"] == SAMPLES.name
    assert (attempts, await bus.count_parked()) == ([], 0)


async def test_a_mistyped_data_folder_is_not_taken_for_an_empty_one(pagequilt, tmp_path):
    for arguments in (["parked"], ["sign-in"], ["backup", tmp_path / "backup"]):
        result = await pagequilt(*arguments, "--data", tmp_path / "typo")
        assert result.returncode == 1
        assert "no pagequilt data in" in result.said
