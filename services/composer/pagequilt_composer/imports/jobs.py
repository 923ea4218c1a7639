"""An import's jobs for a worker process. Each loads its libraries there, when it is first used."""

from pathlib import Path

from pagequilt.blobs.snapshots import PackedPage
from pagequilt.records.imports import Tool, Wanted
from pagequilt.workers.process import multiply_deadline
from pagequilt_composer.imports.filters.results import Outcome
from pagequilt_composer.imports.watches import WatchFile

_DEADLINES_FOR_A_FILE = 6


def read_upload(tool: Tool, path: Path, content_type: str) -> WatchFile:
    from pagequilt_composer.imports.readers import read_file

    multiply_deadline(_DEADLINES_FOR_A_FILE)
    return read_file(tool, path, content_type)


def find_blocks(packed: PackedPage, wanted: Wanted, most_blocks: int) -> Outcome:
    from pagequilt_composer.imports.filters.resolving import resolve

    return resolve(packed, wanted, most_blocks)


def fit_blocks(packed: PackedPage, wanted: Wanted, selectors: list[str]) -> Outcome:
    from pagequilt_composer.imports.filters.resolving import fit

    return fit(packed, wanted, selectors)
