"""Whether a page needs the browser, for sources whose `render` is `auto`."""

from pagequilt.engine.visit.rendered import View


def may_need_browser(body: bytes) -> bool:
    return b"<script" in body.lower()


def lacks_what_visitor_sees(static_html: str, rendered: View) -> bool:
    raise NotImplementedError
