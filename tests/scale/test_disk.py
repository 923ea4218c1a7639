"""What a source and each of its changes take in the embedded store."""

import sqlite3
import time
from contextlib import closing
from dataclasses import replace

import pytest

from pagequilt.durations import HOUR
from pagequilt.store.sqlite import open_sqlite
from pagequilt_fetcher import retention as fetcher
from pagequilt_segmenter import retention as segmenter
from pagequilt_trainer import retention as trainer
from tests.scale.newsstand import open_newsstand
from tests.scale.seeding import follow, make_original, seed
from tests.support.quilt import environment_for, quilt_in_process

SOURCES = 50
CHANGES_A_DAY = 5
DAYS = 30

pytestmark = pytest.mark.long


def kilobytes_in(path):
    """Without the free pages, which later writes use."""
    with closing(sqlite3.connect(path)) as db:
        pages, free, size = (
            db.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
    return (pages - free) * size / 1000


async def test_a_source_takes_a_few_times_its_page(tmp_path):
    async with open_newsstand(1) as stand, open_sqlite(tmp_path / "copies") as store:
        original = await make_original(environment_for(tmp_path / "original"), stand)
        await seed(store, original, stand, SOURCES)
        each = kilobytes_in(tmp_path / "copies") / SOURCES
    print(f"\nA source with six snapshots takes {each:.0f} KB.")
    assert each < 600


async def test_a_change_takes_a_few_kilobytes(environment, tmp_path):
    async with open_newsstand(1) as stand, quilt_in_process(environment) as quilt:
        source, _ = await follow(quilt, stand.url(0))
        later = replace(quilt.runtime, clock=lambda: time.time() + HOUR)
        sizes = []
        for _ in range(2 * DAYS):
            for _ in range(CHANGES_A_DAY):
                stand.edition += 1
                await quilt.refresh(source)
            for work in (fetcher.trim, segmenter.trim_history, trainer.trim):
                await work(later)
            sizes.append(kilobytes_in(tmp_path / "data" / "store.sqlite"))
        assert len(await quilt.events(source)) == stand.edition
    each = (sum(sizes[DAYS:]) - sum(sizes[:DAYS])) / DAYS / DAYS / CHANGES_A_DAY
    print(f"\nA change takes {each:.2f} KB.")
    assert each < 4
