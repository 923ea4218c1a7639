"""Telling from a page alone that its session has ended. Pure.

Many pages open for anyone, and only show less. So a sign-in notes how the page differed before
and after it.
"""

from pagequilt_fetcher.sessions import Marks
from pagequilt_fetcher.signing_in.screens import CLOSED, SIGN_OUT, Screen

MAX_SIGNED_OUT_LINES = 50


def marks_of(signed_in: Screen, signed_out: Screen | None) -> Marks:
    if signed_out is None:
        return Marks(signed_in.signed_in_cues & {SIGN_OUT}, signed_in.signed_out_cues)
    return Marks(
        proofs=signed_in.signed_in_cues - signed_out.signed_in_cues,
        harmless=signed_in.signed_out_cues,
        signed_out_lines=frozenset(
            sorted(signed_out.lines - signed_in.lines)[:MAX_SIGNED_OUT_LINES]
        ),
        signed_out_path=signed_out.path if signed_out.path != signed_in.path else "",
    )


def has_opened(before: Screen, after: Screen) -> bool:
    """Whether the page itself shows that a sign-in has worked."""
    gained = after.signed_in_cues - before.signed_in_cues
    lost = before.signed_out_cues - after.signed_out_cues
    return not after.is_wall and bool(before.is_wall or SIGN_OUT in gained or lost)


def is_signed_out(screen: Screen, marks: Marks) -> bool:
    if screen.is_wall:
        return True
    if SIGN_OUT in marks.proofs & screen.signed_in_cues and screen.status not in CLOSED:
        return False
    lines_back = len(marks.signed_out_lines & screen.lines)
    return bool(
        marks.proofs - screen.signed_in_cues
        or screen.signed_out_cues - marks.harmless
        or screen.path == marks.signed_out_path
        or (lines_back and 2 * lines_back >= len(marks.signed_out_lines))
    )
