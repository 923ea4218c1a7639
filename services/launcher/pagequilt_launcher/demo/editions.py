"""What the sample site says in each of its editions. The town and all in it are made up."""

from random import Random
from typing import Any

EDITIONS_A_DESIGN = 5

_STORIES = (
    ("Harbour", "The old lighthouse opens its stairs to visitors", "All 114 steps, on weekends."),
    ("Transport", "A night ferry will run through the summer", "The last crossing moves to 1 am."),
    ("Town", "The library lends tools as well as books", "Drills and ladders are most asked for."),
    ("Nature", "Seals are back on the north sandbank", "Forty were counted at low tide."),
    ("Food", "The fish market gets a roof at last", "Stalls stay open while the work goes on."),
    ("Schools", "Pupils launch a boat that they built", "It floated, and then it won a race."),
    ("Town", "The clock tower is right for the first time in years", "Buses now seem late."),
    ("Energy", "The tide mill lights its first street", "Two more follow before winter."),
    ("Culture", "The brass band plays on the breakwater", "Bring a coat, say the tubas."),
)
_SKIES = ("Sunny", "Light cloud", "Showers", "Sea mist", "Breezy")
_TEAMS = ("Harbour Rovers", "Dune Athletic", "Lighthouse FC", "Saltmarsh Town", "Pier United")
_LINES = ("North Island", "Seal Bank", "Old Fort", "Mainland")


def edition(number: int) -> dict[str, Any]:
    return {
        "is_redesigned": number // EDITIONS_A_DESIGN % 2 == 1,
        "stories": [
            (place, *_STORIES[place % len(_STORIES)]) for place in range(number + 4, number, -1)
        ],
        "days": [
            (day, Random(f"{day}{number // 3}").choice(_SKIES), 14 + (number // 3 + n * 3) % 7)
            for n, day in enumerate(("Today", "Tomorrow", "Day after"))
        ],
        "table": _league_table(number // 2),
        "price": f"{Random(number // 2).randrange(79, 120)}.90",
        "lines": [
            (line, "Delayed" if (number + n) % 4 == 0 else "On time")
            for n, line in enumerate(_LINES)
        ],
    }


def _league_table(rounds: int) -> list[tuple[str, int, int]]:
    played = 8 + rounds % 30
    points = {team: sum(Random(team).choices((0, 1, 3), k=played)) for team in _TEAMS}
    return sorted(((team, played, points[team]) for team in _TEAMS), key=lambda row: -row[2])
