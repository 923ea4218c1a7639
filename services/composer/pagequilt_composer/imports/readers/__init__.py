"""From a tool's file to watches. It runs in a worker process, and nothing in a file is run."""

from pathlib import Path

from pagequilt.errors import InputError
from pagequilt.records.imports import Tool
from pagequilt_composer.imports.readers.changedetection import read_changedetection
from pagequilt_composer.imports.readers.checking import check_watch
from pagequilt_composer.imports.readers.files import text_of
from pagequilt_composer.imports.readers.lists import read_list, read_opml
from pagequilt_composer.imports.readers.urlwatch import read_urlwatch
from pagequilt_composer.imports.watches import WatchFile, check_count

_READERS = {"urls": read_list, "opml": read_opml, "urlwatch": read_urlwatch}


def read_file(tool: Tool, path: Path, content_type: str = "") -> WatchFile:
    """Raises InputError if the file is damaged, too large or of another kind."""
    if not path.stat().st_size:
        raise InputError("The file is empty.")
    if tool == "changedetection":
        file = read_changedetection(path)
    else:
        file = _READERS[tool](text_of(path, content_type))
    if not file.watches:
        raise InputError("The file holds nothing to follow.")
    check_count(len(file.watches))
    for watch in file.watches:
        check_watch(watch)
    return file
