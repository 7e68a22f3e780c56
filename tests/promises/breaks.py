"""The differences between two outlines of an interface that could break a program written for the first."""

import operator
import re

# A request's limit, and how a new value may stand to the old one.
_LIMITS = {
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"), operator.ge),
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems"), operator.le),
    "pattern": operator.eq,
}


def breaks(old, new):
    """Schemas are compared where routes use them, so renaming one breaks nothing."""
    found = set()
    for subject in old:
        if not subject.startswith("schema "):
            found.update(_subject(old, new, subject, subject, True) if subject in new else [f"{subject} is gone"])
    return sorted(found)


def _subject(old, new, subject, successor, is_input, within=()):
    before, after = old[subject], new[successor]
    if (subject, successor) in within:
        return
    for name in {*before, *after}:
        where = f"{subject}: {name}"
        is_sent = is_input and not (subject.startswith("route ") and name[0].isdigit())
        if name not in after:
            if not (name.startswith("(") and before[name].is_required):  # A mere demand, such as `(key)`, may go.
                yield f"{where} is gone"
        elif name not in before:
            if is_sent and after[name].is_required:
                yield f"{where} is a new demand"
        else:
            yield from (f"{where} {change}" for change in _changes(before[name], after[name], is_sent))
            for kind in before[name].types:
                inner = (*within, (subject, successor))
                options = [
                    list(_subject(old, new, *pair, is_sent, inner)) for pair in _schemas(old, new, kind, after[name])
                ]
                if options:
                    yield from min(options, key=len)
                elif kind not in after[name].types:
                    yield f"{where} lost {kind}"


def _schemas(old, new, kind, part):
    """The schema that `kind` names, with each of the part's that could stand in its place."""
    name, shape = _name_and_shape(kind)
    return [
        (name, other)
        for other, its_shape in map(_name_and_shape, part.types)
        if name in old and other in new and its_shape == shape
    ]


def _name_and_shape(kind):
    name, shape = re.fullmatch(r"(.*?)([\[\]{}]*)", kind).groups()
    return f"schema {name}", shape


def _changes(before, after, is_input):
    if before.is_required != after.is_required and after.is_required == is_input:
        yield "is now required" if is_input else "may now be missing"
    if is_input and after.types and not before.types:
        yield "takes fewer values"
    if not is_input and before.types and "null" in after.types and "null" not in before.types:
        yield "may now be null"
    for key in {*before.facts, *after.facts}:
        was, now = before.facts.get(key, "none"), after.facts.get(key, "none")
        if is_input and (allows := _LIMITS.get(key.lstrip("[]{}"))):
            if key in after.facts and not (key in before.facts and allows(now, was)):
                yield f"has a tighter {key}"
        elif key in before.facts and was != now:
            yield f"had {key}={was} and has {now}"
