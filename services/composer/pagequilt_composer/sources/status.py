"""How a source is doing, from what the fetcher and the segmenter last recorded."""

from dataclasses import dataclass

from ada_url import URL

from pagequilt.blobs.snapshots import cursor_of
from pagequilt.records.sources import Source
from pagequilt.records.targets import Problem, Target
from pagequilt.records.tracks import Track
from pagequilt.store import Store

_STILL_ASKED = Problem(
    code="sign_in_wall",
    message="This address shows a sign-in form even after signing in. "
    "If it is the sign-in page's, give the source the address of the page that you want.",
)


@dataclass(frozen=True)
class Status:
    source: Source
    target: Target | None
    track: Track | None

    @property
    def snapshot(self) -> int | None:
        """The number of the last snapshot read at the source's present URL."""
        cursor = cursor_of(self.source, self.track)
        return cursor if cursor >= self.source.first_snapshot else None

    @property
    def problem(self) -> Problem | None:
        if self.target and self.target.problem:
            return self.target.problem
        problem = self.track.problem if self.track and self.snapshot else None
        is_still_asked = problem and problem.code == _STILL_ASKED.code and self.source.sign_in
        return _STILL_ASKED if is_still_asked else problem

    @property
    def is_read(self) -> bool:
        """Whether the last check brought the page's content."""
        return bool(self.snapshot) and self.problem is None

    @property
    def site(self) -> str:
        return URL(self.source.url).host.removeprefix("www.")

    @property
    def title(self) -> str:
        # Templates leave a separator behind when the site's name or motto is empty.
        page_title = self.track.title.rstrip(" |-–—·:") if self.track else ""
        return self.source.title or page_title or self.site


async def load_status(store: Store, source: Source) -> Status:
    # The target comes first, as `readable_checks` requires.
    target = await store.get(Target, source.target_id)
    return Status(source, target, await store.get(Track, source.id))


async def load_statuses(store: Store, sources: list[Source]) -> dict[str, Status]:
    targets = await store.get_many(Target, [source.target_id for source in sources])
    tracks = await store.get_many(Track, [source.id for source in sources])
    return {s.id: Status(s, targets.get(s.target_id), tracks.get(s.id)) for s in sources}
