"""Stylesheets are cached by their size, so that large ones cannot fill a worker."""

from pagequilt.blobs.bundles import pack_bundle, unpack_bundle
from pagequilt.caching import SizedCache
from pagequilt.engine.css.bundle import Bundle, Copy, in_cascade_order
from pagequilt.engine.css.sheets import Sheet


def test_what_was_used_longest_ago_makes_room_and_the_last_result_always_stays():
    made = []
    cached = SizedCache(lambda key: made.append(key[0]), len, 10_000)

    for letter, size in zip("abacabddc", [4000] * 6 + [20_000] * 2 + [4000], strict=True):
        cached(letter * size)

    assert "".join(made) == "abcbdc"


def compiled_inline(number, size):
    sheet = Sheet("", f".a{number}{{display:none}}/*{'x' * size}*/")
    return in_cascade_order([sheet], Bundle())[0].compiled


def unpacked_bundle(number, size):
    return unpack_bundle(pack_bundle(Bundle({"x" * size: Copy(str(number), "")})))


def test_many_modest_sheets_stay_cached_but_not_a_few_huge_ones():
    for read in (compiled_inline, unpacked_bundle):
        for size, others, stays in ((5000, 50, True), (1_500_000, 3, False)):
            first = read(0, size)
            assert read(0, size) is first
            for number in range(others):
                read(1 + number, size)

            assert (read(0, size) is first) == stays
