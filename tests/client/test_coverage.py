"""Every public route has a method in the client. Each method is called with made-up arguments, to see what it sends."""

import inspect
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Literal, get_args, get_origin, get_type_hints

import httpx

from tests.support.routes import ROUTES
from tests.support.wire import START
from topicwire.client import Client

# The client reaches these by `?id=`, which no proxy tidies.
SECOND_SPELLINGS = {"get_document", "delete_document"}
SAMPLES = {str: "x", int: 1, float: 1.0, bool: True, datetime: START}


class Sent(Exception):
    """Stops a method at its first request."""


def sample(kind):
    if kind in SAMPLES:
        return SAMPLES[kind]
    if get_origin(kind) is Literal:
        return get_args(kind)[0]
    if getattr(get_origin(kind), "__name__", "") in ("Iterable", "Sequence", "list"):
        return [sample(get_args(kind)[0])]
    if lists := [one for one in get_args(kind) if get_origin(one) is Iterable]:
        return sample(lists[0])
    return "x" if str in get_args(kind) else {"title": "x"}


def methods_of(owner):
    """Its own, and those of attributes such as `feeds`."""
    for name, member in inspect.getmembers(owner):
        if inspect.ismethod(member) and (name == "__iter__" or not name.startswith("_")):
            yield member
        elif not name.startswith("_") and type(member).__module__.startswith("topicwire.client."):
            yield from methods_of(member)


def first_request(method):
    hints, parameters = get_type_hints(method), inspect.signature(method).parameters.values()
    needed = [p.name for p in parameters if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    try:
        if isinstance(result := method(**{name: sample(hints[name]) for name in needed}), Iterator):
            next(result)
    except Sent as sent:
        return sent.args[0]


def route_of(request):
    return next(
        (
            route.name
            for route in ROUTES
            if request.method in route.methods and route.path_regex.match(request.url.path)
        ),
        None,
    )


def test_every_public_route_has_a_method_and_every_method_a_route(monkeypatch):
    def send(_, request, **__):
        raise Sent(request)

    monkeypatch.setattr(httpx.Client, "send", send)
    with Client("news") as client:
        requests = {method.__qualname__: first_request(method) for method in methods_of(client)}
    reached = {name: route_of(request) for name, request in requests.items() if request}
    assert [name for name, route in reached.items() if not route] == [], "these methods call no route"
    covered = {*reached.values(), *SECOND_SPELLINGS}
    missing = [f"{min(r.methods)} {r.path}" for r in ROUTES if r.include_in_schema and r.name not in covered]
    assert not missing, f"give Client, or an attribute such as Client.feeds, a method whose first request is {missing}"
