"""The address guard: which addresses an outward connection may reach."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from pagequilt.errors import FetchError
from pagequilt.settings.fetching import FetchSettings

Address = IPv4Address | IPv6Address

# `is_global` calls some of these public, and its answer differs between Python releases.
_NOT_PUBLIC = tuple(
    ip_network(network)
    for network in (
        *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16"),
        *("172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "192.168.0.0/16"),
        *("198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3"),
        "168.63.129.16/32",  # a cloud's host agent, at an address that looks public
        *("2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"),
    )
)
_IPV6_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# The event loop's own pool is so small that a few names that hang would stop all look-ups.
# Threads are started only as they are needed.
_RESOLVERS = ThreadPoolExecutor(512, thread_name_prefix="dns")


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return IPv4Address(int(address) & 0xFFFFFFFF)
        return address.ipv4_mapped or address
    return address


def _is_public(address: Address) -> bool:
    if address.version == 6 and address not in _IPV6_UNICAST:
        return False
    return not any(address in network for network in _NOT_PUBLIC)


class AddressGuard:
    def __init__(self, settings: FetchSettings) -> None:
        self._allowed = settings.allow_networks
        self._allows_public = not settings.only_allowed_networks
        self._asks_dns = self._allows_public or not all(n.is_loopback for n in self._allowed)

    def allows(self, ip: str) -> bool:
        address = _unwrapped(ip_address(ip))
        if any(address in network for network in self._allowed):
            return True
        return self._allows_public and _is_public(address)

    async def resolve(self, host: str, port: int) -> list[str]:
        """The host's allowed addresses. Connect to these, since a second look-up may differ."""
        addresses = await self._look_up(host.strip("[]"), port)
        if allowed := [ip for ip in addresses if self.allows(ip)]:
            return allowed
        raise self._refusal(host)

    async def _look_up(self, host: str, port: int) -> list[str]:
        try:
            return [str(ip_address(host))]
        except ValueError:
            pass
        # As RFC 6761 says, and browsers do.
        if host.rstrip(".").rpartition(".")[2] == "localhost":
            return ["127.0.0.1", "::1"]
        if not self._asks_dns:
            return []
        try:
            found = await asyncio.get_running_loop().run_in_executor(
                _RESOLVERS, socket.getaddrinfo, host, port, socket.AF_UNSPEC, socket.SOCK_STREAM
            )
        except (OSError, UnicodeError):
            raise FetchError(
                "unreachable", f"The name {host} was not found in DNS. Check its spelling."
            ) from None
        return list(dict.fromkeys(str(entry[4][0]) for entry in found))

    def _refusal(self, host: str) -> FetchError:
        what = (
            "a private, loopback or link-local address"
            if self._allows_public
            else "outside the allowed networks"
        )
        return FetchError(
            "address_refused",
            f"{host} is {what}, so it was not contacted. "
            "To allow it, list its network in PAGEQUILT_ALLOW_NETWORKS.",
        )
