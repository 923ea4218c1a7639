"""What the launcher hands to every service."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from pagequilt.bus import Bus
from pagequilt.encryption import Keyring
from pagequilt.settings import Settings
from pagequilt.store import Store
from pagequilt.workers.pool import Workers

Clock = Callable[[], float]


@dataclass(frozen=True)
class Runtime:
    settings: Settings
    store: Store
    bus: Bus
    workers: Workers
    revocations: Store  # outlasts a restore of `store`
    clock: Clock = time.time
    keys: Keyring = field(default_factory=Keyring)
