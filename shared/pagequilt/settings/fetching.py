"""How pages are fetched and read."""

from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated

from pydantic import Field, PlainValidator

from pagequilt.messages import Lane
from pagequilt.settings.group import CommaSeparated, SettingsGroup

Network = Annotated[
    IPv4Network | IPv6Network, PlainValidator(lambda text: ip_network(text, strict=False))
]


class FetchSettings(SettingsGroup):
    allow_networks: Annotated[tuple[Network, ...], CommaSeparated] = ()
    blocklist: Annotated[tuple[str, ...], CommaSeparated] = ()
    contact: str = Field(default="", pattern=r"^[ -~]*$")
    host_delay: float = Field(default=1.0, ge=0)
    fetch_timeout: float = Field(default=30.0, gt=0)
    fetch_concurrency: int = Field(default=32, ge=1)
    lanes: Annotated[tuple[Lane, ...], CommaSeparated] = ("http", "render")
    lease_seconds: float = Field(default=10.0, gt=0)
    min_interval: float = Field(default=300.0, gt=0)
    max_interval: float = Field(default=6 * 3600.0, gt=0)
    max_page_bytes: int = Field(default=20 * 1024 * 1024, gt=0)
    parse_seconds: float = Field(default=10.0, gt=0)
    parse_memory_mb: int = Field(default=1024, ge=256)
    parse_workers: int = Field(default=2, ge=1)
