"""Scrapling on sibling pages. Run by an interpreter that has Scrapling, and not pagequilt.

Reads `{"example", "marks", "others"}`: a page with an element for each mark, and paths of pages.
Writes, for each page, the text that it found for each mark (or null) and the CPU seconds that took.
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
        example = Selector(job["example"], adaptive=True, storage_args=storage)
        for mark in job["marks"]:
            picked = example.css(f"[{mark}]")[0]
            del picked._root.attrib[mark]
            example.save(picked, mark)
        for path in job["others"]:
            html = Path(path).read_text("utf-8")
            started = time.process_time()
            page = Selector(html, adaptive=True, storage_args=storage)
            found = [page.relocate(page.retrieve(m), selector_type=True) for m in job["marks"]]
            texts = [str(each[0].get_all_text(" ")) if each else None for each in found]
            answers.append([texts, time.process_time() - started])
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
