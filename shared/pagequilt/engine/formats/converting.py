"""From bytes in another format to a page."""

from collections.abc import Sequence

from w3lib.encoding import html_to_unicode

from pagequilt.engine.formats.csv_files import read_csv, reads_as_csv
from pagequilt.engine.formats.json_files import read_json
from pagequilt.engine.formats.pages import ConvertedPage, DataPage, Wanted
from pagequilt.engine.formats.text_files import text_as_html
from pagequilt.engine.formats.xml_files import read_xml
from pagequilt.web.media_types import Format


def convert(
    format: Format, body: bytes, content_type: str, url: str, only: Sequence[Wanted] | None
) -> ConvertedPage:
    if format == "pdf":
        # Imported late: it loads 8 MB of machine code.
        from pagequilt.engine.formats.pdf_files import read_pdf

        title, html = read_pdf(body)
        return ConvertedPage(html, url, title)
    if format == "json":
        # Unless the server says otherwise; a <meta> in one of its strings must have no say.
        content_type += "" if "charset" in content_type.lower() else "; charset=utf-8"
    text = html_to_unicode(content_type, body, url=url or None)[1]
    if format == "json":
        return DataPage(read_json(text), url, only)
    if format == "xml":
        return DataPage(read_xml(text), url, only)
    if format == "csv" or reads_as_csv(text):
        return DataPage(read_csv(text), url, only)
    return ConvertedPage(text_as_html(text), url)
