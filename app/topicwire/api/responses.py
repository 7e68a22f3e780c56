"""JSON answers. Routes return these directly, so nothing is validated on its way out."""

from dataclasses import fields
from typing import Any

import orjson
from fastapi import Response

Json = dict[str, Any]


def fields_of(value: Any) -> Json:
    """A dataclass's fields by name. Unlike `asdict`, this copies nothing."""
    return {field.name: getattr(value, field.name) for field in fields(value)}


def to_json(content: object) -> bytes:
    return orjson.dumps(content, option=orjson.OPT_UTC_Z)


class JsonResponse(Response):
    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return to_json(content)
