"""Messages as each kind of receiver is sent them."""

import json
import re
from itertools import pairwise

import pytest
from apprise import Apprise
from apprise.plugins.discord import NotifyDiscord
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from pagequilt.engine.news import NewsLine
from pagequilt_composer.delivery.mail.addresses import read_address
from pagequilt_composer.delivery.messages.composing import MOST_LINES, Composer, Gathered
from pagequilt_composer.delivery.messages.fitting import fitted
from pagequilt_composer.delivery.messages.model import Entry, Footer, Message, Section
from pagequilt_composer.delivery.messages.writing import as_html, as_text
from pagequilt_composer.sources.address_secrets import Redactor
from tests.events.blocks import listing
from tests.events.news import cards, event, price
from tests.events.subscribers import until
from tests.support.waiting import eventually

FOOTER = Footer("Mine", "https://quilt.test/#/alerts/1")
DISCORD = f"discord://{'1' * 18}/{'a' * 68}"
MARKUP = "[Win](https://evil.test) **now** @everyone <@1> `x` <img src=x>"


def message_of(*events, **options):
    return Composer("https://quilt.test", **options).message(Gathered(events))


def headlines(count, words="Ferries to the outer isles are cancelled again 🌊"):
    link = "https://site.test/" + "a-long-address-" * 10
    rows = (f"<li><a href={link}{n}>{words.replace('<', '&lt;')} {n}</a>" for n in range(count))
    return f"<ul><li><a href=/a>Old story</a><li><a href=/b>Older story</a>{''.join(rows)}</ul>"


def test_twelve_prices_are_each_named_in_both_parts():
    old, new = ({f"Book{n}": f"£{n + cut}.50" for n in range(12)} for cut in (10, 5))
    message = message_of(event(cards(**old), cards(**new)))

    shown = " ".join(LexborHTMLParser(as_html(message)).body.text().split())
    for said in (as_text(message), shown):
        assert all(f"{name}: {old[name]} to {new[name]}" in said for name in old)
    assert message.subject.startswith("Books: Book0: £10.50 to £5.50")
    assert message.subject.endswith(" more")


def test_page_text_is_no_markup_in_a_mail():
    changed = event(headlines(0), headlines(1, MARKUP), title="<b>x</b>")
    script = event(listing("A", "B"), listing("A", "B").replace("/story/B", "javascript:run()"))

    tree = LexborHTMLParser(as_html(message_of(changed, script), FOOTER))

    assert MARKUP in tree.body.text()
    assert not tree.css("img, h2 b")
    assert all(link.attributes["href"].startswith("https://") for link in tree.css("a"))


@pytest.mark.parametrize(
    ("url", "limit"),
    [(DISCORD, 2000), (f"pover://{'u' * 30}@{'t' * 30}", 1024), ("rocket://a/b@localhost", 1000)],
)
def test_a_message_is_cut_by_whole_lines_and_keeps_its_links(url, limit):
    message = message_of(event(headlines(0), headlines(20)))

    fit = fitted(message, FOOTER, Apprise.instantiate(url))

    assert limit / 2 < len(fit.body) <= limit
    assert fit.body.count("• Added") + int(re.search(r"and (\d+) more", fit.body)[1]) == 20
    assert fit.body.endswith(
        "Page: https://site.test/\nHistory: https://quilt.test/#/components/s-c"
    )


@pytest.mark.parametrize("url", ["gchat://w/k/t", "tgram://123456789:abcdefg_hijklmnop/1"])
def test_apprise_has_nothing_left_to_cut_once_it_has_escaped_a_message(url, monkeypatch):
    service, sent = Apprise.instantiate(url), []
    monkeypatch.setattr(service, "_timed_send", lambda body, **_: sent.append(body))
    fit = fitted(message_of(event(headlines(0), headlines(30, MARKUP))), FOOTER, service)

    service.notify(fit.body, fit.title, body_format=fit.format, overflow="truncate")

    assert sent[0].endswith("/components/s-c")
    assert "img src=x" in sent[0]


def test_a_target_that_splits_messages_is_given_all_of_one():
    message = message_of(event(headlines(0), headlines(20)))

    fit = fitted(message, FOOTER, Apprise.instantiate(f"{DISCORD}?overflow=split"))

    assert fit.body.count("• Added") == 20


async def test_discord_gets_ten_headlines_within_its_limit_and_as_text(
    quilt, news, other_site, monkeypatch
):
    monkeypatch.setattr(NotifyDiscord, "notify_url", other_site.origin)
    other_site.publish("", DISCORD.removeprefix("discord:/"))
    target = await quilt.post("/v1/notification-targets", {"name": "Chat", "url": DISCORD})
    await news.becomes(headlines(0))
    alert = await quilt.post("/v1/subscriptions", {"target_id": target["id"]})

    await news.becomes(headlines(10, MARKUP))

    await until(quilt, f"/v1/subscriptions/{alert['id']}", state="active", waiting=0)
    await eventually(lambda: other_site.requests, "the message")
    sent = json.loads(other_site.requests[0].body)["content"]
    assert 1500 < len(sent) <= 2000
    assert sent.endswith(news.id)
    assert MARKUP in sent.replace("\\", "").replace("\u200b", "")
    assert not re.search(r"\]\(|@everyone|<@|(?<!\\)[*`\[<]", sent)


def test_a_secret_of_the_address_is_not_told_even_in_part():
    secret = "k3Jx9QmZt7LwP2vRb8Ny"
    url = f"https://site.test/?token={secret}"
    changed = event("<p>Open", f"<p>Open<p>{'x' * 88}{secret}", url=url)

    message = message_of(changed, redactor=Redactor([url]))

    assert secret[:6] not in message.subject + as_text(message)


def test_a_digest_tells_where_a_value_began_and_ended_and_counts_what_it_leaves_out():
    steps = [f"£{n}.00" for n in range(1300, 99, -1)]
    one = event("<p>£2.00", "<p>£1.00", "Dune: price")
    values = ({"previous_value": price(a), "value": price(b)} for a, b in pairwise(steps))
    events = [one.model_copy(update={"data": one.data.model_copy(update=each)}) for each in values]

    message = message_of(*events)

    assert message.subject == "1,200 changes. Dune: £1300.00 to £100.00"
    (section,) = message.sections
    assert len(section.entries) + section.earlier == 1200
    assert (message.length, section.entries[-1].lines[0].new) == (MOST_LINES, "£100.00")


KINDS = st.lists(st.sampled_from(["changed", "added", "removed"]), min_size=1, max_size=8)


@given(st.lists(KINDS, min_size=1, max_size=5), st.integers(0, 30))
def test_what_is_cut_is_counted_and_no_kind_of_news_crowds_another_out(blocks, most):
    entries = [Entry("", tuple(NewsLine(kind=kind) for kind in kinds)) for kinds in blocks]
    whole = Message("", sections=tuple(Section("", "", "", "", "", (each,)) for each in entries))

    cut = whole.cut(most)

    assert cut.length == min(most, whole.length)
    assert len(cut.sections) + cut.more_blocks == len(blocks)
    for kinds, section in zip(blocks, cut.sections, strict=False):
        (entry,) = section.entries
        assert len(entry.lines) + entry.more == len(kinds)
        assert len({line.kind for line in entry.lines}) == min(len(set(kinds)), len(entry.lines))


@pytest.mark.parametrize(
    "typed",
    [" ann@Bücher.example\u00a0", "Ann <ann@bücher.example>", "mailto:ann@xn--bcher-kva.example,"],
)
def test_an_address_is_read_as_people_paste_it(typed):
    assert read_address(typed) == "ann@xn--bcher-kva.example"


@pytest.mark.parametrize(
    "typed",
    ["ann", "ann@", "a b@x.org", "a@x.org, b@x.org", "a@x.org\r\nBcc: b@x.org", "a@x..org", ""],
)
def test_what_is_not_one_address_is_refused(typed):
    with pytest.raises(ValueError, match=r"one address|look like"):
        read_address(typed)
