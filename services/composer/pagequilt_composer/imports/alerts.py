"""The alerts that an import's notification URLs and limits become.

Watches that are told of in the same way share an alert: one about everything, or about a page that
has just them. Others get their own, once their blocks are known.
"""

import re
from collections import Counter
from typing import Any

from pagequilt.errors import InputError
from pagequilt.ids import new_id
from pagequilt.records.accounts import User
from pagequilt.records.imports import WantedAlert
from pagequilt.records.subscriptions import Conditions, NotificationTarget, Subscription
from pagequilt.service.runtime import Runtime
from pagequilt_composer.delivery.notifications import may_use, service_of
from pagequilt_composer.delivery.webhooks import new_signing_secret
from pagequilt_composer.http.bodies import MAX_TITLE
from pagequilt_composer.imports.pages import PagePlanner
from pagequilt_composer.imports.rows import Entry
from pagequilt_composer.imports.watches import NO_TEMPLATES, TEMPLATE
from pagequilt_composer.imports.wording import alert_in_words

MOST_OWN_ALERTS = 10  # that are alike; more share one
MOST_NEW_TARGETS = 200
_LONGEST_URL = 4000
_OWN_REQUEST = re.compile(r"(?:get|post|put|patch|delete|head)s?://", re.I)
_NOWHERE = "Choose where it goes, then resume it."


def new_alert(runtime: Runtime, owner_id: str, wanted: WantedAlert, **fields: Any) -> Subscription:
    now = runtime.clock()
    return Subscription(
        **{"id": new_id(), **fields, "name": fields["name"][:MAX_TITLE]},
        owner_id=owner_id,
        created_at=now,
        since=now,
        secret=runtime.keys.encrypt(new_signing_secret()) if runtime.keys else None,
        target_id=wanted.target_id,
        conditions=wanted.conditions,
        paused=wanted.target_id is None,
        problem=None if wanted.target_id else _NOWHERE,
    )


class AlertPlanner:
    def __init__(
        self,
        runtime: Runtime,
        user: User,
        pages: PagePlanner,
        *,
        has_other_sources: bool,
        room: int,
    ) -> None:
        self._runtime, self._user, self._pages = runtime, user, pages
        self._has_other_sources, self._room = has_other_sources, room
        self._by_url: dict[str, NotificationTarget | str] = {}  # or why there is none
        self._present: list[Subscription] = []
        self._services = Counter[str]()
        self.targets: list[NotificationTarget] = []  # new ones
        self.wide: list[Subscription] = []

    async def plan(self, entries: list[Entry]) -> None:
        store, keys = self._runtime.store, self._runtime.keys
        async for target in store.scan(NotificationTarget):
            self._services[target.service] += 1
            if may_use(self._user, target) and keys.opens(target.url):
                self._by_url[keys.decrypt(target.url)] = target
        self._present = [s async for s in store.scan(Subscription, {"owner_id": self._user.id})]

        groups: dict[str, tuple[WantedAlert, NotificationTarget, list[Entry]]] = {}
        unsent = []
        for entry in entries:
            targets = await self._targets_of(entry)
            unsent += [] if targets else [entry]
            for target in targets:
                for conditions, role in entry.watch.triggers:
                    wanted = WantedAlert(target_id=target.id, conditions=conditions, role=role)
                    groups.setdefault(wanted.model_dump_json(), (wanted, target, []))[2].append(
                        entry
                    )
        for wanted, target, members in groups.values():
            self._cover(wanted, target, list(dict.fromkeys(members)), len(entries))
        self._room -= len(self.wide) + sum(len(entry.alerts) for entry in entries)
        for entry in unsent:
            self._keep_conditions(entry)

    async def _targets_of(self, entry: Entry) -> list[NotificationTarget]:
        targets = []
        for url in entry.watch.notify:
            if url not in self._by_url:
                self._by_url[url] = await self._new_target(url)
            if isinstance(target := self._by_url[url], str):
                scheme = re.match(r"\w{1,20}://", url)  # the rest is a secret
                entry.watch.leave(f"Notifying {scheme[0] if scheme else ''}…", target)
            else:
                targets.append(target)
        return targets

    async def _new_target(self, url: str) -> NotificationTarget | str:
        if TEMPLATE.search(url):
            return NO_TEMPLATES
        if _OWN_REQUEST.match(url):
            return "pagequilt's webhooks have another body. Add one under Alerts."
        if not self._user.is_admin:
            return "Only an administrator can add a notification target. Ask for one with this URL."
        if len(self.targets) == MOST_NEW_TARGETS or len(url) > _LONGEST_URL:
            return (
                f"An import adds {MOST_NEW_TARGETS} targets, of {_LONGEST_URL:,} characters each."
            )
        try:
            service, secret = await service_of(url), self._runtime.keys.encrypt(url)
        except (InputError, UnicodeError):
            return "Apprise cannot use this URL."
        assert secret
        self._services[service] += 1
        name = f"{service} {self._services[service]}".removesuffix(" 1")
        now = self._runtime.clock()
        target = NotificationTarget(
            id=new_id(), name=name, url=secret, service=service, created_at=now
        )
        self.targets.append(target)
        return target

    def _cover(
        self, wanted: WantedAlert, target: NotificationTarget, members: list[Entry], all: int
    ) -> None:
        when = alert_in_words(wanted)
        for entry in members:
            entry.watch.promised.append(f"An alert to {target.name}: {when}")
        is_plain = wanted.role == "any" and wanted.conditions == Conditions()
        name = f"Alerts to {target.name}" + f": {when}" * (not is_plain)
        if is_plain and self._has(wanted, None):
            return
        if len(members) <= MOST_OWN_ALERTS:
            for entry in members:
                entry.alerts.append(wanted)
            return
        page_ids: list[str | None] = [None]
        if not is_plain or len(members) < all or self._has_other_sources:
            own = [p.id for p in self._pages.new if self._pages.members.get(p.id) == members]
            page_ids = [*own[:1]] if wanted.role == "any" else []
            page_ids = page_ids or [self._pages.place(e, name, wanted.role).id for e in members]
        for id in dict.fromkeys(page_ids):
            if not self._has(wanted, id):
                self.wide.append(
                    new_alert(self._runtime, self._user.id, wanted, name=name, page_id=id)
                )

    def _has(self, wanted: WantedAlert, page_id: str | None) -> bool:
        """Whether the user has such an alert about that page, or about everything for None."""
        return any(
            (each.target_id, each.conditions, each.page_id)
            == (wanted.target_id, wanted.conditions, page_id)
            and not (each.source_id or each.component_id or each.group_id or each.paused)
            for each in self._present
        )

    def _keep_conditions(self, entry: Entry) -> None:
        """A limit that the user has typed is worth keeping, though its alert has nowhere to go."""
        for conditions, role in entry.watch.triggers:
            wanted = WantedAlert(target_id=None, conditions=conditions, role=role)
            movement, when = conditions.movement, alert_in_words(wanted)
            if not (conditions.threshold or conditions.contains or (movement and movement.percent)):
                continue
            if self._room > 0:
                self._room -= 1
                entry.alerts.append(wanted)
                entry.watch.promised.append(f"A paused alert: {when}. {_NOWHERE}")
            else:
                entry.watch.leave(f"The alert “{when}”", "It has nowhere to go, and no room.")
