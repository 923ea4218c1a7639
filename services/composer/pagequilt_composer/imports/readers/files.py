"""Text from an uploaded file."""

from pathlib import Path

from w3lib.encoding import html_to_unicode

from pagequilt.errors import InputError

MEGABYTE = 2**20
MAX_TEXT_BYTES = 16 * MEGABYTE


def text_of(path: Path, content_type: str) -> str:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"The file is larger than {MAX_TEXT_BYTES // MEGABYTE} MB.")
    # The line end keeps a file that is cut off in "<meta" from crashing w3lib 2.6.
    body = path.read_bytes()
    text = html_to_unicode(content_type, body + b"\n" * body[-5:].lower().endswith(b"<meta"))[1]
    if "\0" in text or text.startswith("%PDF-"):
        raise InputError(
            "This is not a text file. Save a spreadsheet as CSV, or unpack an archive."
        )
    return text.rstrip("\x1a")
