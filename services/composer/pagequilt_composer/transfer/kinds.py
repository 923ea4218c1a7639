"""What an export holds, and what it leaves out.

To add a kind, give `Setup` a field, write a module like `feeds.py`, and list it in KINDS.
A test fails for a kind of record, or a field of one, that is neither exported nor accounted for.
"""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from pagequilt.records.accounts import Credential, User
from pagequilt.records.crawls import Crawl, CrawlSchedule
from pagequilt.records.groups import Group, Row
from pagequilt.records.imports import Import, ImportedWatch
from pagequilt.records.inbox import ReadMarks
from pagequilt.records.pages import CatalogueEntry, PersonalPage
from pagequilt.records.preferences import MailServer, Preferences
from pagequilt.records.proxies import NamedProxy
from pagequilt.records.sources import Pin, Source
from pagequilt.records.subscriptions import Delivery, Feed, NotificationTarget, Subscription
from pagequilt.records.tracks import LoggedEvent
from pagequilt.store import Record, Store
from pagequilt_composer.transfer import (
    alerts,
    crawls,
    feeds,
    groups,
    pages,
    preferences,
    sources,
    watches,
)
from pagequilt_composer.transfer.arrival import Arrival


class Kind(NamedTuple):
    field: str  # of Setup
    records: tuple[type[Record], ...]
    save: Callable[[Store, User], Awaitable[Any]]  # gives the field's value
    # Checks the field's value, quotas too. It stores nothing, but adds to `arrival.writes`.
    plan: Callable[[Arrival, Any], Awaitable[None]]


# Imported in this order, so a kind may refer to the kinds before it.
KINDS = (
    Kind("sources", (Source, Pin), sources.save, sources.plan),
    Kind("groups", (Group, Row), groups.save, groups.plan),
    Kind("pages", (PersonalPage,), pages.save, pages.plan),
    Kind("alerts", (Subscription,), alerts.save, alerts.plan),
    Kind("feeds", (Feed,), feeds.save, feeds.plan),
    Kind("crawls", (CrawlSchedule,), crawls.save, crawls.plan),
    Kind("preferences", (Preferences,), preferences.save, preferences.plan),
    Kind("waiting_watches", (ImportedWatch,), watches.save, watches.plan),
)

# As the screen says it, with the kinds of record that each sentence accounts for.
LEFT_OUT: dict[str, tuple[type[Record], ...]] = {
    "Cookies, headers, sign-ins and what secret steps type. "
    "A source that has them comes back paused.": (),
    "Webhooks' signing secrets and Authorization headers.": (),
    "The addresses of feeds, and read-only links to pages. Make new ones afterwards.": (),
    "History: earlier versions, values, changes and deliveries, and what you have read.": (
        LoggedEvent,
        Delivery,
        ReadMarks,
    ),
    "Reports on imports.": (Import,),
    "Crawls that do not repeat, and the results of all crawls.": (Crawl,),
    "Your name, password and API tokens.": (User, Credential),
    "Your mail address. Confirm it again, and then resume the alerts that go by mail.": (),
    "What administrators set up: the mail server, notification targets, proxies and the catalogue. "
    "Alerts and sources find their target or proxy again by its name.": (
        NotificationTarget,
        MailServer,
        NamedProxy,
        CatalogueEntry,
    ),
}
