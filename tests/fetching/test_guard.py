"""The guard is tested as a pure function, and against this test's own loopback servers."""

from ipaddress import IPv4Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.errors import FetchError
from pagequilt.settings import read_settings
from pagequilt.web.guard import AddressGuard
from pagequilt.web.outbound import Outbound
from pagequilt.web.urls import read_typed_url

DEFAULT = AddressGuard(read_settings({}))
NOT_PUBLIC = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.255.0.9 169.254.169.254 172.16.0.1 172.31.255.255
    192.0.0.192 192.168.1.1 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 fe80::1
    fe80::1%eth0 fec0::1 fd00:ec2::254 ff02::1 ::ffff:100.64.0.1 64:ff9b::7f00:1 64:ff9b:1::1
    2002:7f00:1:: 2001::1
"""


@pytest.mark.parametrize("ip", NOT_PUBLIC.split())
def test_address_that_is_not_public_is_refused(ip):
    assert not DEFAULT.allows(ip)


@pytest.mark.parametrize("ip", ["1.2.3.4", "172.32.0.1", "2a00::1", "64:ff9b::102:304"])
def test_public_address_is_allowed(ip):
    assert DEFAULT.allows(ip)


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_changes_nothing(address: IPv4Address):
    verdict = DEFAULT.allows(str(address))
    assert DEFAULT.allows(f"::ffff:{address}") == DEFAULT.allows(f"64:ff9b::{address}") == verdict
    assert address.is_global or not verdict


def test_listed_networks_are_let_through_and_no_others():
    guard = AddressGuard(read_settings({"PAGEQUILT_ALLOW_NETWORKS": " 10.1.0.0/16, 192.168.1.7 "}))
    allowed = [
        ip for ip in ("10.1.9.9", "10.2.0.1", "192.168.1.7", "192.168.1.8") if guard.allows(ip)
    ]
    assert allowed == ["10.1.9.9", "192.168.1.7"]


def test_public_addresses_can_be_shut_out_too():
    settings = read_settings({}, allow_networks="10.0.0.0/8", only_allowed_networks=True)
    assert AddressGuard(settings).allows("10.0.0.1")
    assert not AddressGuard(settings).allows("1.2.3.4")


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "a.localhost", "2130706433", "0x7f.1", "[::ffff:7f00:1]"]
)
async def test_loopback_is_not_contacted_by_default_however_it_is_spelled(site, host):
    site.publish("secret")
    async with Outbound(read_settings({})) as outbound:
        with pytest.raises(FetchError, match="PAGEQUILT_ALLOW_NETWORKS"):
            await outbound.request("GET", read_typed_url(f"http://{host}:{site.port}/"))
    assert site.requests == []


@pytest.mark.settings(allow_networks="127.0.0.1/32")
async def test_redirect_to_a_refused_address_is_not_followed(client, site, other_site):
    with pytest.raises(FetchError, match="PAGEQUILT_ALLOW_NETWORKS"):
        await client.get_page(site.redirect("/", other_site.publish("secret")))
    assert other_site.requests == []


@pytest.mark.parametrize("target", ["file:///etc/hostname", "javascript:1", "http://["])
async def test_redirect_out_of_the_web_is_not_followed(client, site, target):
    with pytest.raises(FetchError, match="not a web address"):
        await client.get_page(site.redirect("/", target))
