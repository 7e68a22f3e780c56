"""An interface as text that a reviewer can read: one sorted line for each route, schema, command, name and setting.

    route GET /topics: ?limit integer default=100 maximum=1000; 200:application/json Page
    schema Page: items! Topic[]; next! string|null

A line has a subject and its parts. A part has a name, with `!` if it is required, then its types and its other facts.
`T[]` is a list and `T{}` a mapping. `at` is an argument's position.
"""

import json
from dataclasses import dataclass, field

_PROSE = {"description", "title", "examples", "example", "deprecated"}
_TYPE_WORDS = {"$ref", "$defs", "anyOf", "oneOf", "type", "format", "enum", "const", "items", "properties", "required"}


@dataclass
class Part:
    is_required: bool = False
    types: list[str] = field(default_factory=list)
    facts: dict[str, object] = field(default_factory=dict)


def write(outline):
    lines = (
        f"{subject}: {'; '.join(_written(*part) for part in parts.items())}" if parts else subject
        for subject, parts in sorted(outline.items())
    )
    return "\n".join(lines) + "\n"


def read(text):
    lines = (line.partition(": ") for line in text.splitlines())
    return {subject: dict(map(_read, filter(None, parts.split("; ")))) for subject, _, parts in lines}


def _written(name, part):
    facts = (f"{key}={_word(value)}" for key, value in sorted(part.facts.items()))
    return " ".join(filter(None, [name + "!" * part.is_required, "|".join(part.types), *facts]))


def _read(text):
    name, *words = text.split(" ")
    types = words.pop(0).split("|") if words and "=" not in words[0] else []
    facts = {key: json.loads(value) for key, _, value in (word.partition("=") for word in words)}
    return name.removesuffix("!"), Part(name.endswith("!"), types, facts)


def _word(value):
    return json.dumps(value, separators=(",", ":"), sort_keys=True).replace(" ", r"\u0020")


def part_of(schema, is_required=False, outline=None):
    """From a JSON schema. The objects that it describes in place get their own lines in `outline`."""
    part = Part(is_required)
    part.types = list(dict.fromkeys(_types(schema, part.facts, outline)))
    return part


def _types(schema, facts, outline, depth=""):
    """Also notes the other facts. Those of a list's items begin with `[]`."""
    for name, inner in schema.get("$defs", {}).items():
        _add_schema(outline, name, inner)
    values = schema.get("additionalProperties")
    if "properties" in schema:
        _add_schema(outline, schema["title"], schema)
        return [schema["title"]]
    skipped = _PROSE | _TYPE_WORDS | {"additionalProperties"}
    facts.update({depth + key: value for key, value in schema.items() if key not in skipped})
    if "$ref" in schema:
        return [schema["$ref"].rpartition("/")[2]]
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return [name for choice in choices for name in _types(choice, facts, outline, depth) or ["any"]]
    if "enum" in schema or "const" in schema:
        return list(map(_word, schema.get("enum") or [schema["const"]]))
    for inner, sign in ((schema.get("items"), "[]"), (values, "{}")):
        if isinstance(inner, dict):
            return [name + sign for name in _types(inner, facts, outline, depth + sign) or ["any"]]
    return [name] if (name := schema.get("format") or schema.get("type")) else []


def _add_schema(outline, name, schema):
    if "properties" not in schema:
        outline[f"schema {name}"] = {"(value)": part_of(schema, outline=outline)}
        return
    required = schema.get("required", ())
    parts = {key: part_of(inner, key in required, outline) for key, inner in sorted(schema["properties"].items())}
    if schema.get("additionalProperties") is False:
        parts["(no-other-fields)"] = Part(is_required=True)
    # The same name can stand for a request's form and an answer's, and one must not hide the other.
    assert outline.setdefault(f"schema {name}", parts) == parts, f"two schemas are called {name}"


def outline_of_api(openapi):
    outline = {}
    for name, schema in openapi["components"]["schemas"].items():
        _add_schema(outline, name, schema)
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            outline[f"route {method.upper()} {path}"] = dict(_route(operation, outline))
    # What all routes with such a part have in common is said once.
    routes = [parts for subject, parts in outline.items() if subject.startswith("route ")]
    for name in ("{stream}", "4XX:application/problem+json", "5XX:application/problem+json"):
        found = [parts[name] for parts in routes if name in parts]
        if found and all(part == found[0] for part in found):
            outline.setdefault("route *", {})[name] = found[0]
            for parts in routes:
                parts.pop(name, None)
    return outline


def _route(operation, outline):
    yield "(operation)", Part(types=[operation["operationId"]])
    if operation.get("security"):
        yield "(key)", Part(is_required=True)
    for one in operation.get("parameters", []):
        name = {"query": "?{}", "path": "{{{}}}", "header": "header:{}"}[one["in"]].format(one["name"])
        yield name, part_of(one["schema"], one["required"], outline)
    body = operation.get("requestBody", {})
    for media, content in sorted(body.get("content", {}).items()):
        yield f"body:{media}", part_of(content.get("schema", {}), body.get("required", False), outline)
    for status, answer in sorted(operation["responses"].items()):
        if "content" not in answer:
            yield status, Part()
        for media, content in sorted(answer.get("content", {}).items()):
            yield f"{status}:{media}", part_of(content.get("schema", {}), outline=outline)
