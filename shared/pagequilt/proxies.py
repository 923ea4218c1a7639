"""Outbound proxies, and which one the work at hand goes through."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import unquote

from ada_url import URL

_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080}
_MOST_CREDENTIAL_BYTES = 255  # all that SOCKS has room for
_FORMS = "A proxy's address is http://HOST:PORT, https://HOST:PORT or socks5://HOST:PORT"


@dataclass(frozen=True)
class Proxy:
    scheme: str
    host: str  # an IPv6 address is in brackets
    port: int
    username: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    id: str = ""  # of its record; the installation's proxy has none
    name: str = ""

    def __post_init__(self) -> None:
        if max(len(self.username.encode()), len(self.password.encode())) > _MOST_CREDENTIAL_BYTES:
            raise ValueError(
                f"A proxy's user name and password are at most {_MOST_CREDENTIAL_BYTES} bytes each"
            )

    @classmethod
    def parse(cls, typed: str) -> Self:
        """Raises ValueError, whose words never hold the password."""
        scheme, _, rest = typed.strip().partition("://") if "://" in typed else ("http", "", typed)
        scheme = scheme.lower().replace("socks5h", "socks5")
        try:
            # Under a scheme without a default port, the parser keeps every port.
            url, host = URL(f"proxy://{rest.strip()}"), URL(f"http://{rest.strip()}").hostname
        except ValueError:
            raise ValueError(_FORMS) from None
        if scheme not in _DEFAULT_PORTS or url.pathname.strip("/") or url.search or url.hash:
            raise ValueError(_FORMS)
        port = int(url.port or _DEFAULT_PORTS[scheme])
        return cls(scheme, host, port, unquote(url.username), unquote(url.password))

    @property
    def address(self) -> str:
        return f"{self.scheme}://{self.host}:{self.port}"

    @property
    def title(self) -> str:
        """For messages, which every user may read."""
        return f"The proxy “{self.name}”" if self.name else "The proxy in PAGEQUILT_PROXY"


# The proxy of the source that is being worked on; None leaves it to the settings. It is not an
# argument, so that no request made on a source's behalf can forget it and go direct.
chosen_proxy: ContextVar[Proxy | None] = ContextVar("chosen_proxy", default=None)
