"""Scrapling's adaptive relocation. Run by an interpreter that has Scrapling, and not pagequilt.

Reads `{"training", "mark", "later"}`: a page with one marked element, and paths of later pages.
Writes, for each later page, the HTML that it found (or null) and the CPU seconds that took.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from scrapling.parser import Selector


def main() -> None:
    job, answers = json.load(sys.stdin), []
    with tempfile.TemporaryDirectory() as scratch:
        storage = {"storage_file": f"{scratch}/saved.db", "url": "https://site.test/"}
        training = Selector(job["training"], adaptive=True, storage_args=storage)
        picked = training.css(f"[{job['mark']}]")[0]
        del picked._root.attrib[job["mark"]]
        training.save(picked, "block")
        for path in job["later"]:
            html = Path(path).read_text("utf-8")
            started = time.process_time()
            page = Selector(html, adaptive=True, storage_args=storage)
            found = page.relocate(page.retrieve("block"), selector_type=True)
            seconds = time.process_time() - started
            answers.append([str(found[0].html_content) if found else None, seconds])
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
