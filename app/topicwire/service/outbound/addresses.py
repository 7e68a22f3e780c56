"""Which addresses may be connected to. Whoever can add a feed or a webhook must not reach the server's own network."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

SETTING = "TOPICWIRE_ALLOW_PRIVATE_ADDRESSES"

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Older releases of Python treat most of the first network as public. The second is Azure's host agent.
_PRIVATE_ALL_THE_SAME = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))


class AddressRefused(Exception):
    """The message leaves out the address, which would show a caller how the server's network is laid out."""

    def __init__(self, host: str) -> None:
        super().__init__(
            f"{host} is a private, loopback or link-local address: "
            f"to allow it, set {SETTING} on the server to true, or to a list of networks"
        )


def is_allowed(address: Address, allowed: Iterable[Network]) -> bool:
    """
    >>> is_allowed(IPv6Address("::ffff:127.0.0.1"), [])
    False
    """
    reached = _inner_address(address) or address
    return _is_public(reached) or any(reached in network for network in allowed)


def _inner_address(address: Address) -> IPv4Address | None:
    """The IPv4 address that an IPv6 address leads to."""
    if isinstance(address, IPv4Address):
        return None
    return IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        return address.is_global and address in _GLOBAL_UNICAST
    return address.is_global and not address.is_multicast and not any(address in n for n in _PRIVATE_ALL_THE_SAME)
