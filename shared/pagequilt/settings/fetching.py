"""How pages are fetched and read."""

from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated, Literal, Self

from ada_url import URL
from pydantic import AfterValidator, Field, PlainValidator, SecretStr, model_validator

from pagequilt.proxies import Proxy
from pagequilt.settings.group import CommaSeparated, SettingsGroup
from pagequilt.workers.process import DEFAULT_MEMORY_MB, DEFAULT_PAGE_BYTES, DEFAULT_SECONDS

Lane = Literal["http", "render"]


def _host_of(typed: str) -> str:
    name = typed.rpartition("://")[2].removeprefix("*").strip(".")
    return URL(f"http://{name}").hostname


def _names_a_proxy(typed: SecretStr) -> SecretStr:
    Proxy.parse(typed.get_secret_value())
    return typed


Network = Annotated[
    IPv4Network | IPv6Network, PlainValidator(lambda text: ip_network(text, strict=False))
]
Host = Annotated[str, AfterValidator(_host_of)]


class FetchSettings(SettingsGroup):
    allow_networks: Annotated[tuple[Network, ...], CommaSeparated] = Field(
        default=(),
        description="Private, loopback or link-local ranges, in CIDR form, that may be contacted.",
    )
    only_allowed_networks: bool = Field(
        default=False,
        description="Refuse public addresses too, for an intranet or for working offline.",
    )
    blocklist: Annotated[tuple[Host, ...], CommaSeparated] = Field(
        default=(), description="Hosts that are never fetched, nor are their subdomains."
    )
    proxy: Annotated[SecretStr, AfterValidator(_names_a_proxy)] | None = Field(
        default=None,
        description="The proxy for pages and webhooks, as `http://USER:PASSWORD@HOST:PORT`; "
        "also `https://` and `socks5://`.",
    )
    no_proxy: Annotated[tuple[Host, ...], CommaSeparated] = Field(
        default=(), description="Hosts that are reached without that proxy, as are subdomains."
    )
    contact: str = Field(
        default="",
        pattern=r"^[ -~]*$",
        description="Your URL or mail address, shown to sites in the User-Agent.",
    )
    host_delay: float = Field(
        default=1.0,
        ge=0,
        description="Least seconds between page requests to one site; 0 for your own.",
    )
    fetch_timeout: float = Field(
        default=30.0, gt=0, description="Seconds that one request may take, body included."
    )
    fetch_concurrency: int = Field(
        default=64, ge=1, description="Plain HTTP checks that one fetcher runs at once."
    )
    lanes: Annotated[tuple[Lane, ...], CommaSeparated] = Field(
        default=("http", "render"),
        description="What this fetcher does: `http`, `render` or both.",
    )
    lease_seconds: float = Field(
        default=10.0, gt=0, description="Seconds until a silent replica's work passes to another."
    )
    min_interval: float = Field(
        default=300.0,
        gt=0,
        description="Least seconds between checks, unless a source has its own.",
    )
    max_interval: float = Field(
        default=6 * 3600.0,
        gt=0,
        description="Most seconds between checks, unless a source has its own.",
    )
    max_page_bytes: int = Field(
        default=DEFAULT_PAGE_BYTES,
        gt=0,
        description="The largest page, in bytes once decompressed.",
    )
    parse_seconds: float = Field(
        default=DEFAULT_SECONDS, gt=0, description="CPU seconds that reading one page may take."
    )
    parse_memory_mb: int = Field(
        default=DEFAULT_MEMORY_MB, ge=256, description="Megabytes that reading one page may take."
    )
    parse_workers: int = Field(
        default=2, ge=1, description="Pages that one process reads at once, each in a worker."
    )

    @model_validator(mode="after")
    def _bounds_are_in_order(self) -> Self:
        both_set = {"min_interval", "max_interval"} <= self.model_fields_set
        if both_set and self.min_interval > self.max_interval:
            raise ValueError("PAGEQUILT_MIN_INTERVAL is above PAGEQUILT_MAX_INTERVAL")
        return self
