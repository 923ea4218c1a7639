"""How faithfully tiles show the best offers of real sites. See docs/clips.md for the method.

make fidelity                        installs and serves the tuned sites of `sites.py`
make fidelity ARGS=--untuned         the sites that are kept for measuring
make fidelity ARGS="tabler mkdocs"   only these
make fidelity ARGS="URL URL"         pages that are already served on loopback
"""

import argparse
import asyncio
from contextlib import ExitStack
from pathlib import Path

from benchmarks.fidelity.comparing import Pair, pairs_of
from benchmarks.fidelity.sheet import write_sheet
from benchmarks.fidelity.sites import SITES, TUNED, UNTUNED, serving
from benchmarks.serving import serve
from tests.support.browser import driven_browser

TARGET = 0.96


def report(pairs: list[Pair]) -> None:
    for pair in pairs:
        size = "×".join(map(str, pair.size))
        print(f"  {pair.verdict:9}{size:5}{pair.title!r}  {pair.selector[-60:]}", flush=True)
        for fault in pair.faults:
            print(f"{'':16}{fault}")


async def measure(urls: list[str], offers: int) -> list[Pair]:
    pairs = []
    async with serve() as server, driven_browser() as browser:
        for url in urls:
            print(url, flush=True)
            report(found := await pairs_of(server.quilt, browser, url, offers))
            pairs += found
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(prog="make fidelity")
    parser.add_argument("sites", nargs="*", help=f"URLs, or some of: {', '.join(SITES)}")
    parser.add_argument("--untuned", action="store_true", help="the sites kept for measuring")
    parser.add_argument("--offers", type=int, default=10, help="how many of each page")
    parser.add_argument("--out", type=Path, default=Path("build/fidelity"), help="for the sheet")
    options = parser.parse_args()
    if unknown := [each for each in options.sites if each not in SITES and "://" not in each]:
        parser.error(f"neither a URL nor a known site: {', '.join(unknown)}")
    with ExitStack() as stack:
        urls = []
        for name in options.sites or (UNTUNED if options.untuned else TUNED):
            urls += stack.enter_context(serving(name)) if name in SITES else [name]
        pairs = asyncio.run(measure(urls, options.offers))
    faithful, hidden = (sum(p.verdict == each for p in pairs) for each in ("faithful", "hidden"))
    print(f"Faithful: {faithful} of {len(pairs)} ({faithful / max(1, len(pairs)):.1%})")
    print(f"Hidden on their site: {hidden}")
    print(f"The sheet: {write_sheet(pairs, options.out)}")
    raise SystemExit(bool(hidden) or faithful < TARGET * len(pairs))


if __name__ == "__main__":
    main()
