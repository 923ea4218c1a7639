import json
import re
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

SAVED = Path(__file__).with_name("saved")
_ADDRESS = re.compile(rb"127\.0\.0\.1:\d+")


def saved(name, site=None):
    """A file that `make_files.py` had a real tool write, for a site at another port."""
    content, address = (SAVED / name).read_bytes(), b"127.0.0.1:%d" % (site.port if site else 1)
    if not name.endswith(".zip"):
        return _ADDRESS.sub(address, content)
    with ZipFile(BytesIO(content)) as old:
        return zipped({each: _ADDRESS.sub(address, old.read(each)) for each in old.namelist()})


def zipped(members):
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def old_store(*watches, **settings):
    """The url-watches.json of changedetection.io before it had a folder for each watch."""
    watching = {f"uuid-{number}": watch for number, watch in enumerate(watches)}
    return json.dumps({"watching": watching, "settings": settings}).encode()


def with_steps(url, *steps, **settings):
    names = ("operation", "selector", "optional_value")
    steps = [dict(zip(names, step, strict=True)) for step in steps]
    return {"url": url, "fetch_backend": "html_webdriver", "browser_steps": steps, **settings}
