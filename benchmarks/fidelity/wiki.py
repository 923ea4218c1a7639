"""Debian's MediaWiki on SQLite, with a village's pages. Its data is in one folder."""

import subprocess
from pathlib import Path

from benchmarks.rows import require

MEDIAWIKI = Path("/usr/share/mediawiki")
ADMIN, USER, PASSWORD = "Admin", "Ada", "harbour-lights-7"

# Added to what the installer writes, so that the folder can be moved and served on any port.
SETTINGS = """
$wgServer = 'http://127.0.0.1:' . ($_SERVER['SERVER_PORT'] ?? 80);
$wgSQLiteDataDir = __DIR__ . '/data';
$wgCacheDirectory = __DIR__ . '/cache';
$wgLocalisationCacheConf = ['class' => 'LocalisationCache', 'store' => 'array',
    'storeClass' => false, 'storeDirectory' => false, 'manualRecache' => false];
$wgObjectCaches[CACHE_DB]['server']['dbDirectory'] = $wgSQLiteDataDir;
$wgObjectCaches['db-replicated'] = $wgObjectCaches[CACHE_DB];
$wgJobTypeConf['default']['server']['dbDirectory'] = $wgSQLiteDataDir;
$wgPingback = false;
$wgEnableEmail = false;
$wgDefaultSkin = trim(@file_get_contents(__DIR__ . '/skin') ?: 'vector');
"""
PLACES = {
    "Lighthouse": "The tower was lit in 1871 and has run without a keeper since 1994.",
    "Fish market": "Boats land from five in the morning, and the auction begins at seven.",
    "Lifeboat station": "Twenty volunteers answer about forty calls a year.",
    "Library": "It lends books, charts and oilskins from Tuesday to Saturday.",
    "Coastal path": "Eleven miles of cliff lie between the quay and the next village.",
    "Regatta": "Gigs and dinghies race on the first weekend of August.",
    "Net loft": "The old loft is now a workshop that anyone may book.",
    "Chapel": "Sailors built it from the ballast of their ships.",
    "Tide mill": "The wheel turns for three hours on each ebb.",
}
MAIN_PAGE = """Welcome to the wiki of '''Saltmouth''', which its people write.
== In the news ==
* The [[Ferry timetable|ferry]] goes over to its winter timetable on Monday.
* The [[Lifeboat station]] has taken delivery of a new boat.
* Repairs to the [[Coastal path]] are finished.
* The [[Library]] now stays open until eight on Thursdays.
== Did you know ==
* ... that the [[Tide mill]] still grinds flour?
* ... that the [[Lighthouse]] can be seen from 22 miles away?
* ... that the [[Regatta]] has only been called off twice?
== Featured article ==
The '''[[Harbour]]''' shelters sixty boats behind a granite wall. It dries at low water.
"""
HARBOUR = """{| class="wikitable infobox" style="float:right; margin-left:1em"
|+ Saltmouth harbour
|-\n! Opened\n| 1794\n|-\n! Berths\n| 60\n|-\n! Depth\n| 4.2 m\n|-\n! Status\n| Open
|}
The '''harbour''' shelters sixty boats behind a granite wall. It dries at low water.
== History ==
A storm took the first pier in 1824. The present wall was finished nine years later.
== Fees ==
{| class="wikitable sortable"
! Length !! Night !! Season
|-\n| Up to 6 m || £12.00 || £410\n|-\n| Up to 10 m || £19.50 || £780
|-\n| Longer || £31.00 || £1,240
|}
== Notices ==
* Dredging closes the inner basin until Friday.
* The fuel berth takes cards only.
== See also ==
* [[Fish market]]
* [[Lighthouse]]
"""
FERRY = """The ferry crosses in 25 minutes, weather allowing.
== Departures ==
{| class="wikitable"
! Leaves !! To !! Boat !! Fare
|-\n| 07:15 || Gull Island || Tern || £4.50\n|-\n| 09:40 || Northquay || Puffin || £6.00
|-\n| 13:05 || Gull Island || Tern || £4.50\n|-\n| 17:30 || Northquay || Puffin || £6.00
|}
"""
PAGES = {
    **{
        name: f"{text}\n== Visiting ==\nIt is near the [[Harbour]].\n[[Category:Places]]"
        for name, text in PLACES.items()
    },
    "Harbour": HARBOUR,
    "Ferry timetable": FERRY,
    "Main Page": MAIN_PAGE,
}


def maintain(folder: Path, script: str, *arguments: str | Path, text: str = "") -> None:
    command = ["php", MEDIAWIKI / "maintenance" / f"{script}.php", *arguments]
    settings = {"MW_CONFIG_FILE": str(folder / "LocalSettings.php"), "PATH": "/usr/bin"}
    subprocess.run(command, input=text.encode(), env=settings, stdout=subprocess.PIPE, check=True)


def install(folder: Path) -> None:
    require(MEDIAWIKI.exists(), f"{MEDIAWIKI} is missing. Install mediawiki and php-sqlite3.")
    database = ("--dbtype=sqlite", f"--dbpath={folder / 'data'}", f"--confpath={folder}")
    site = ("--scriptpath=", f"--pass={PASSWORD}", "Saltmouth Wiki", ADMIN)
    maintain(folder, "install", *database, *site)
    with (folder / "LocalSettings.php").open("a") as settings:
        settings.write(SETTINGS)
    maintain(folder, "createAndPromote", USER, PASSWORD)
    for number, (title, text) in enumerate(PAGES.items()):
        author = (USER, ADMIN)[number % 2]
        maintain(folder, "edit", "-u", author, "-s", f"Write about {title}", title, text=text)


def serving(folder: Path, port: int) -> list[str | Path]:
    settings = f"MW_CONFIG_FILE={folder / 'LocalSettings.php'}"
    cached = ("-d", "opcache.enable_cli=1")
    return ["env", settings, "php", *cached, "-S", f"127.0.0.1:{port}", "-t", MEDIAWIKI]
