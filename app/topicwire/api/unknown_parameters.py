"""Refuses a query parameter that a route does not know, since a misspelt filter would give a wrong result."""

from difflib import get_close_matches

from fastapi import params
from fastapi.dependencies.utils import get_flat_params
from fastapi.requests import HTTPConnection

from topicwire.api.problems import Problem

_LONGEST_NAME = 64
_KNOWN: dict[object, list[str]] = {}  # by a route's function


def refuse_unknown_parameters(request: HTTPConnection) -> None:
    if not request.query_params:
        return
    route = request.scope["route"]
    if (known := _KNOWN.get(route.endpoint)) is None:
        fields = get_flat_params(route.dependant)
        known = sorted({field.alias for field in fields if isinstance(field.field_info, params.Query)})
        _KNOWN[route.endpoint] = known
    for name in request.query_params:
        if name not in known:
            raise Problem(422, "invalid_parameter", _advice(name[:_LONGEST_NAME], known), name[:_LONGEST_NAME])


def _advice(name: str, known: list[str]) -> str:
    if not known:
        return "this route takes no query parameters"
    (nearest,) = get_close_matches(name.lower(), known, n=1, cutoff=0)
    return f"this route has no such parameter. The nearest is {nearest!r}, of: {', '.join(known)}"
