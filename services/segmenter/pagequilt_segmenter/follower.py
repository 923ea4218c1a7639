"""What a source still has to read, and what a reading makes of its track. Pure."""

from dataclasses import dataclass, replace

from pagequilt.blobs.clips import clip_key
from pagequilt.engine.content import Change
from pagequilt.engine.content.comparing import TEXT_CHANGED
from pagequilt.engine.news import lines_of, summary_of
from pagequilt.engine.values import Series
from pagequilt.messages.events import Event, EventData, EventType, new_event
from pagequilt.records.assets import look_id
from pagequilt.records.sources import Pin, Source
from pagequilt.records.targets import Problem, Snapshot
from pagequilt.records.tracks import ComponentState, StoredSample, Track
from pagequilt_segmenter.changes import PICTURE_CHANGED, arrival_of
from pagequilt_segmenter.reading import Lost, Reading, Seen

_NEVER_SEEN = ComponentState(
    state="missing",
    selector=None,
    title="",
    confidence=0.0,
    reason="",
    clip=None,
    seen_at=None,
    changed_at=None,
)


def aligned(source: Source, track: Track, pins: dict[str, Pin]) -> Track:
    """The track without unpinned components, and counting its source's present target."""
    components = {id: state for id, state in track.components.items() if id in pins}
    if track.attachment != source.attachment:
        cursor = source.first_snapshot - 1
        components = {
            id: state.model_copy(update={"snapshot": cursor}) for id, state in components.items()
        }
        track = track.but(attachment=source.attachment, cursor=cursor, problem=None)
    return _with_components(track, components)


def _with_components(track: Track, components: dict[str, ComponentState]) -> Track:
    has_missing = any(state.state == "missing" for state in components.values())
    return track.but(components=components, has_missing=has_missing)


@dataclass(frozen=True)
class Follower:
    source: Source
    track: Track
    pins: dict[str, Pin]

    def next_snapshot(self) -> int:
        """A pin made on an earlier snapshot starts there, so it misses no change."""
        return min([self.track.cursor + 1, *map(self._next_for, self.pins.values())])

    def pins_due(self, number: int) -> list[Pin]:
        return [pin for pin in self.pins.values() if self._next_for(pin) == number]

    def state_of(self, pin: Pin) -> ComponentState:
        return self.track.components.get(pin.id, _NEVER_SEEN)

    def goes_by_selector(self, pin: Pin) -> bool:
        """A new pick does, and so does one that has not fitted any snapshot yet."""
        state = self.state_of(pin)
        return state.pick != pin.pick or state.clip is None

    def is_new_pick(self, pin: Pin) -> bool:
        """Whether the component has yet to show the block that its user last picked."""
        return self.goes_by_selector(pin) or self.state_of(pin).is_catching_up

    def _next_for(self, pin: Pin) -> int:
        state = self.state_of(pin)
        if state.pick == pin.pick:
            return state.snapshot + 1
        if pin.snapshot is not None and pin.attachment == self.source.attachment:
            return pin.snapshot
        return max(self.track.cursor, self.source.first_snapshot)

    def after_failure(self, number: int, problem: Problem) -> Track:
        """A snapshot that cannot be read changes no component."""
        components = dict(self.track.components)
        for pin in self.pins_due(number):
            state = self.state_of(pin)
            reason = state.reason if state.clip else problem.message
            read = {"snapshot": max(number, state.snapshot), "pick": pin.pick, "reason": reason}
            components[pin.id] = state.model_copy(update=read)
        track = _with_components(self.track, components)
        return track.but(cursor=number, problem=problem) if number > track.cursor else track

    def after_reading(self, snapshot: Snapshot, reading: Reading) -> Track:
        track = self.track
        components = dict(track.components)
        events: list[Event] = []
        samples: list[StoredSample] = []
        new_clips = []
        for pin in self.pins_due(snapshot.number):
            old = self.state_of(pin)
            outcome = reading.outcomes.get(
                pin.id, Lost(0.0, "Its signature is gone. Pick it again.")
            )
            new, kind, outcome = self._judged(pin, outcome, snapshot)
            if isinstance(outcome, Seen) and outcome.sample:
                number = track.samples + len(samples) + 1
                samples.append(self._sample(pin, number, outcome.sample))
                new = new.model_copy(update={"sample": number})
            if isinstance(outcome, Seen) and outcome.has_assets and _look(new) != _look(old):
                new_clips.append(pin.id)
            if kind:
                told = (outcome.text, outcome.change) if isinstance(outcome, Seen) else ("", None)
                data = self._event_data(track.seq + len(events) + 1, pin, new, *told)
                events.append(new_event(kind, pin.id, snapshot.fetched_at, data))
            components[pin.id] = new

        if snapshot.number > track.cursor:
            title = track.title if reading.problem and track.title else reading.title
            track = track.but(cursor=snapshot.number, title=title, problem=reading.problem)
        elif any(state.state == "current" for state in components.values()):
            track = track.but(problem=None)  # the user found content where we saw a wall
        return _with_components(track, components).but(
            seq=track.seq + len(events),
            outbox=events,
            samples=track.samples + len(samples),
            new_samples=samples,
            new_clips=new_clips,
            unflushed=bool(events or samples or new_clips),
        )

    def after_replacement(self, pin: Pin, at: float, text: str) -> Track:
        """One of the component's pictures has been replaced at its address."""
        track, state = self.track, self.state_of(pin).model_copy(update={"changed_at": at})
        data = self._event_data(track.seq + 1, pin, state, text, PICTURE_CHANGED)
        return track.but(
            components=track.components | {pin.id: state},
            seq=data.seq,
            outbox=[new_event("component.updated", pin.id, at, data)],
            unflushed=True,
        )

    def new_clips(self, reading: Reading) -> dict[str, bytes]:
        """By key."""
        return {
            clip_key(id, outcome.clip.name): outcome.clip.packed
            for id, outcome in reading.outcomes.items()
            if id in self.pins
            and isinstance(outcome, Seen)
            and outcome.clip
            and outcome.clip.name != self.state_of(self.pins[id]).clip
        }

    def _judged(
        self, pin: Pin, outcome: Seen | Lost, snapshot: Snapshot
    ) -> tuple[ComponentState, EventType | None, Seen | Lost]:
        """The new state, its event, and the outcome less any change that is not the site's."""
        old = self.state_of(pin)
        if old.clip and old.pick != pin.pick and snapshot.number < old.snapshot:
            # An old snapshot may teach what the block looks like, but never becomes current.
            behind = {"pick": pin.pick, "snapshot": old.snapshot - 1, "is_catching_up": True}
            return old.model_copy(update=behind), None, outcome
        is_other_block = self.is_new_pick(pin) and not pin.confirms
        is_ours = is_other_block or self._shows_an_edit(snapshot)
        # A block that was lost may well have changed meanwhile, whatever brought it back.
        if isinstance(outcome, Seen) and is_ours and (is_other_block or old.state == "current"):
            outcome = replace(outcome, change=None)
        has_arrived = pin.is_arrival and pin.pick == 1 and not old.clip
        if isinstance(outcome, Seen) and has_arrived and not self._shows_an_edit(snapshot):
            outcome = replace(outcome, change=arrival_of(outcome.text))
        kind = _event_type(old, outcome)
        is_quiet = isinstance(outcome, Lost) and (is_ours if kind else old.is_quietly_missing)
        marks = {"pick": pin.pick, "is_catching_up": False, "is_quietly_missing": is_quiet}
        series = self._series_after(pin, outcome, snapshot)
        new = _advanced(old, outcome, snapshot).model_copy(update=marks | {"series": series})
        return new, None if is_quiet else kind, outcome

    def _series_after(self, pin: Pin, outcome: Seen | Lost, snapshot: Snapshot) -> Series | None:
        old, time = self.state_of(pin), snapshot.fetched_at
        if isinstance(outcome, Lost) or not (outcome.clip and outcome.figures):
            return old.series
        series = old.series or Series(began_at=time)
        if self.is_new_pick(pin):
            is_same_block = pin.confirms or outcome.clip.name == old.clip
            series = series.after_pick(outcome.figures, time, is_same_block=is_same_block)
        else:
            series = series.after(outcome.figures, time)
        return None if series.is_empty else series

    def _shows_an_edit(self, snapshot: Snapshot) -> bool:
        source = self.source
        return (
            snapshot.number == source.first_snapshot and snapshot.fetched_at <= source.quiet_until
        )

    def _sample(self, pin: Pin, number: int, sample: str) -> StoredSample:
        keeps_learning = not self.goes_by_selector(pin) or (
            pin.confirms and self.state_of(pin).clip
        )
        return StoredSample(
            id=f"{pin.id}-{number}",
            component_id=pin.id,
            number=number,
            restarts=not keeps_learning,
            sample=sample,
        )

    def _event_data(
        self, seq: int, pin: Pin, new: ComponentState, text: str, change: Change | None
    ) -> EventData:
        seen = new.state == "current"
        was, series = self.state_of(pin).series, new.series
        if was and not (series and series.began_at == was.began_at) and self.is_new_pick(pin):
            was = None  # it was another block's
        value = series.value if series and seen else None
        previous_value, previous_lowest = was.before(value) if was else (None, None)
        if change and change.summary == TEXT_CHANGED:
            summary = summary_of(*lines_of(change, text, previous_value, value))
            change = change.model_copy(update={"summary": summary or TEXT_CHANGED})
        return EventData(
            seq=seq,
            source_id=self.source.id,
            url=self.source.url,
            snapshot=new.snapshot,
            title=pin.title or new.title,
            page_title=self.source.title or self.track.title,
            text=text,
            clip=new.clip,
            previous_clip=self.state_of(pin).clip,
            confidence=new.confidence,
            reason=new.reason,
            change=change,
            value=value,
            previous_value=previous_value,
            previous_lowest=previous_lowest,
            in_stock=series.in_stock if series and seen else None,
            was_in_stock=was.in_stock if was else None,
        )


def _look(state: ComponentState) -> str:
    return look_id("", state.clip or "")


def _advanced(old: ComponentState, outcome: Seen | Lost, snapshot: Snapshot) -> ComponentState:
    update: dict[str, object] = {
        "snapshot": snapshot.number,
        "confidence": outcome.confidence,
        "reason": outcome.reason,
    }
    if isinstance(outcome, Lost):
        update |= {"state": "missing", "selector": None, "suggestions": outcome.suggestions}
    else:
        clip = outcome.clip.name if outcome.clip else old.clip
        update |= {
            "state": "current",
            "selector": outcome.selector,
            "suggestions": [],
            "title": outcome.title or old.title,
            "follows": outcome.description.follows,
            "description": outcome.description.words,
            "clip": clip,
            "origin": outcome.origin,
            "first_clip": old.first_clip or clip,
            "seen_at": snapshot.fetched_at,
            "changed_at": snapshot.fetched_at if outcome.change or not old.clip else old.changed_at,
        }
    return old.model_copy(update=update)


def _event_type(old: ComponentState, outcome: Seen | Lost) -> EventType | None:
    if isinstance(outcome, Lost):
        return "component.missing" if old.clip and old.state == "current" else None
    if old.clip and old.state == "missing" and not old.is_quietly_missing:
        return "component.recovered"
    return "component.updated" if outcome.change else None
