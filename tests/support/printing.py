"""PDFs, as Chromium prints them."""

from tests.support.browser import driven_browser

_STYLE = (
    "<style>body { font: 12pt sans-serif } td, th { padding: 2px 14px; text-align: left }</style>"
)
_FOOT = (
    '<p style="font-size: 9px; margin: auto">Harbour Office <span class="pageNumber"></span></p>'
)


async def printed(*documents):
    """A PDF of each piece of HTML, with a running foot."""
    async with driven_browser() as browser:
        tab, files = await browser.new_page(), []
        for html in documents:
            await tab.set_content(_STYLE + html)
            files.append(
                await tab.pdf(
                    margin=dict.fromkeys(("top", "right", "bottom", "left"), "2cm"),
                    display_header_footer=True,
                    header_template="<p></p>",
                    footer_template=_FOOT,
                )
            )
        return files
