"""What the sample site says in each of its editions. The town and all in it are made up."""

from math import sin, tau
from random import Random
from typing import Any

EDITIONS_A_DESIGN = 5

_STORIES = (
    ("Harbour", "The old lighthouse opens its stairs", "All 114 steps, on weekends."),
    ("Transport", "A night ferry will run through the summer", "The last crossing moves to 1 am."),
    ("Town", "The library lends tools as well as books", "Drills and ladders are most asked for."),
    ("Nature", "Seals are back on the north sandbank", "Forty were counted at low tide."),
    ("Food", "The fish market gets a roof at last", "Stalls stay open while the work goes on."),
    ("Schools", "Pupils launch a boat that they built", "It floated, and then it won a race."),
    ("Town", "The clock tower is right at last", "Buses now seem late."),
    ("Energy", "The tide mill lights its first street", "Two more follow before winter."),
    ("Culture", "The brass band plays on the breakwater", "Bring a coat, say the tubas."),
    ("Sport", "Rowers cross the bay in record time", "The tide helped, they admit."),
    ("Nature", "Terns nest on the old fort again", "The path is closed until August."),
    ("Food", "The bakery wins a prize for its rye", "The queue now starts at six."),
    ("Harbour", "Twenty new moorings are ready", "The waiting list is halved."),
    ("Culture", "Films are shown on a sail tonight", "If the wind allows."),
    ("Transport", "The cliff lift runs again", "Its cable is new, its bell is not."),
)
_SKIES = ("Sunny", "Showers", "Cloudy", "Fair", "Sunny", "Fair", "Cloudy")
_TEAMS = (
    "Harbour Rovers",
    "Dune Athletic",
    "Lighthouse FC",
    "Saltmarsh Town",
    "Pier United",
    "Old Fort",
    "Seal Bank",
)
_LINES = ("North Island", "Seal Bank", "Old Fort", "Mainland", "Gull Rock")


def edition(number: int) -> dict[str, Any]:
    return {
        "is_redesigned": number // EDITIONS_A_DESIGN % 2 == 1,
        "stories": [
            (place, *_STORIES[place % len(_STORIES)]) for place in range(number + 7, number, -1)
        ],
        "days": [
            (day, _SKIES[(number // 3 + n * 3) % len(_SKIES)], 14 + (number // 3 + n * 3) % 7)
            for n, day in enumerate(("Monday", "Tuesday", "Wednesday", "Thursday", "Friday"))
        ],
        "table": _league_table(number // 2),
        "price": f"{Random(number // 2).randrange(79, 120)}.90",
        "wind": round(14 + 5 * sin(number / 2) + Random(number).uniform(-2, 2)),
        "balance": 40 + 5 * (number // 3 % 12),
        "dinghy": 30 + 2 * (number // 3 % 4),
        "tide": _tide(number),
        "lines": [
            (
                f"{17 + n // 2}:{n % 2 * 30 + 10}",
                line,
                "Delayed" if (number + n) % 4 == 0 else "On time",
            )
            for n, line in enumerate(_LINES)
        ],
    }


def _tide(number: int) -> list[float]:
    """The water's height in metres, for each quarter of an hour of a day."""
    hours = (quarter / 4 - 0.2 * number for quarter in range(97))
    return [2.3 + 1.4 * sin(hour / 12.4 * tau) + 0.3 * sin(hour / 24 * tau) for hour in hours]


def _league_table(rounds: int) -> list[tuple[str, int, int]]:
    played = 8 + rounds % 30
    points = {team: sum(Random(team).choices((0, 1, 3), k=played)) for team in _TEAMS}
    return sorted(((team, played, points[team]) for team in _TEAMS), key=lambda row: -row[2])
