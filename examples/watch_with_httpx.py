"""Print a value of a page, and remember how to find it next time.

    python watch_with_httpx.py URL SELECTOR FILE

The selector is used on the first run alone. After that, the signature in FILE finds the value.
"""

import sys
from pathlib import Path

import httpx

import pagequilt

url, selector, file = sys.argv[1:]
answer = httpx.get(url, follow_redirects=True).raise_for_status()
page = pagequilt.parse(answer.content, str(answer.url), content_type=answer.headers["content-type"])

signature = pagequilt.load(file) if Path(file).exists() else pagequilt.learn(page, selector)
match = pagequilt.follow(page, signature)
pagequilt.save(match.signature, file)
print(match.value if match else f"Missing: {match.reason}")
