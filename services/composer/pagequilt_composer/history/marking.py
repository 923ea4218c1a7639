"""Where two clips differ, as elements that a screen can colour. The job runs in a worker."""

from pagequilt.blobs.clips import unpack_clip
from pagequilt.engine.clipping.reopening import reopen
from pagequilt.engine.content.locating import Mark, locate, spots

MOST_MARKS = 3000  # of one clip; with more, all of it would be coloured


def marks_of(packed_old: bytes, packed_new: bytes) -> tuple[list[Mark], list[Mark]]:
    old, new = unpack_clip(packed_old), unpack_clip(packed_new)
    found = spots(old.content, new.content)
    before, after = (
        locate(*reopen(clip.markup, []), clip.content, wanted[:MOST_MARKS])[:MOST_MARKS]
        for clip, wanted in ((old, found["old"]), (new, found["new"]))
    )
    return before, after
