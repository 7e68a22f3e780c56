"""What a person typed, as a tree.

    query := all ("OR" all)*
    all   := near ("AND"? near)*
    near  := one ("NEAR/" number one)*
    one   := ("NOT" | "-" | field ":") one | "(" query ")" | "a phrase" | chunk

People paste headlines, so whatever does not fit this grammar is text: a quote or a bracket without its partner, an
operator with nothing to work on, and a colon after any word that is not a field.
"""

import re
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from topicwire.domain.document import mended
from topicwire.search.words import with_gershayim, words_of

LONGEST_QUERY = 1000
DEEPEST_QUERY = 8
FARTHEST_NEAR = 50
_LONGEST_BESIDE_NEAR = 80
_MOST_BESIDE_NEAR = 8

Part = TypeVar("Part", covariant=True)


class InvalidQuery(ValueError):
    """The message says what is wrong, and at which character."""

    field = "q"


@dataclass(frozen=True, slots=True)
class And(Generic[Part]):
    parts: tuple[Part, ...]


@dataclass(frozen=True, slots=True)
class Or(Generic[Part]):
    parts: tuple[Part, ...]


@dataclass(frozen=True, slots=True)
class Not(Generic[Part]):
    part: Part


@dataclass(frozen=True, slots=True)
class Chunk:
    """What stood between two spaces. `is_first` says that a capital may only be the start of a sentence."""

    text: str
    in_title: bool = False
    is_first: bool = False
    follows_and: bool = False


@dataclass(frozen=True, slots=True)
class Quoted:
    text: str
    in_title: bool = False


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    value: str


@dataclass(frozen=True, slots=True)
class Near:
    """One of the `left` and one of the `right`, in either order, with at most `distance` words between them."""

    left: tuple[Chunk | Quoted, ...]
    right: tuple[Chunk | Quoted, ...]
    distance: int


Query: TypeAlias = "Chunk | Quoted | Field | Near | And[Query] | Or[Query] | Not[Query]"

_TOKEN = re.compile(
    r"""
      ["“”„](?P<quoted>[^"“”„]*)["“”]
    | (?P<open>\() | (?P<close>\))
    | (?:(?<![^\s(])|(?<=title:))(?P<minus>-)(?=[^\W\d_]|["“„(])
    | (?P<field>title|source|language|feed|folder|topic|storyline|metadata\.[^\s:"“”„()]+):(?=[^\s)])
    | NEAR/(?P<near>[0-9]+)(?![^\s"“„(])
    | (?P<chunk>[^\s"“”„()]+)
    """,
    re.VERBOSE,
)
_OPERATORS = ("AND", "OR", "NOT")
_STARTS = ("quoted", "open", "minus", "field", "chunk", "NOT")


class _Token(NamedTuple):
    kind: str
    text: str
    place: int


def parse_query(text: str) -> Query:
    """Raises `InvalidQuery`.

    >>> parse_query('-source:"BBC News"')
    Not(part=Field(name='source', value='BBC News'))
    """
    if len(text) > LONGEST_QUERY:
        raise InvalidQuery(f"is longer than {LONGEST_QUERY:,} characters")
    query = _Parser(_tokens(with_gershayim(mended(text)))).either(field=None, depth=0)
    if query is None:
        raise InvalidQuery("has no word to look for, from character 1 on")
    return query


def ids_named(query: Query) -> set[Field]:
    """Its `topic:`, `storyline:` and `folder:` fields, whose ids must be looked up."""
    match query:
        case And(parts) | Or(parts):
            return {field for part in parts for field in ids_named(part)}
        case Not(part):
            return ids_named(part)
        case Field("topic" | "storyline" | "folder"):
            return {query}
    return set()


def needs_something(query: Query) -> bool:
    """False if a document can match by what it lacks alone.

    >>> [needs_something(parse_query(text)) for text in ("oil -palm", "-palm", "oil OR -palm")]
    [True, False, False]
    """
    match query:
        case And(parts):
            return any(map(needs_something, parts))
        case Or(parts):
            return all(map(needs_something, parts))
    return not isinstance(query, Not)


def _tokens(text: str) -> list[_Token]:
    """Without the brackets that have no partner."""
    tokens: list[_Token] = []
    unclosed: list[_Token] = []
    for found in _TOKEN.finditer(text):
        kind = str(found.lastgroup)
        is_operator = kind == "chunk" and found[0] in _OPERATORS and not (tokens and tokens[-1].kind == "field")
        token = _Token(found[0] if is_operator else kind, found[kind], found.start() + 1)
        if kind == "open":
            unclosed.append(token)
        elif kind == "close":
            if not unclosed:
                continue
            unclosed.pop()
        tokens.append(token)
    return [token for token in tokens if token not in unclosed]


def _beside(near: _Token, side: "Query | None") -> tuple[Chunk | Quoted, ...]:
    choices = side.parts if isinstance(side, Or) else (side,)
    words = tuple(one for one in choices if isinstance(one, Chunk | Quoted) and len(one.text) <= _LONGEST_BESIDE_NEAR)
    if len(words) < len(choices) or len(words) > _MOST_BESIDE_NEAR:
        raise InvalidQuery(
            f"needs a word, a short phrase, or up to {_MOST_BESIDE_NEAR} of them joined by OR in brackets, "
            f"on each side of NEAR at character {near.place}"
        )
    return words


class _Parser:
    """Each method gives None for a part that has no words, such as a dash."""

    def __init__(self, tokens: list[_Token]) -> None:
        self._tokens = [*tokens, _Token("end", "", 0), _Token("end", "", 0)]
        self._at = 0

    def either(self, field: str | None, depth: int) -> "Query | None":
        parts = [self._all(field, depth)]
        while self._next().kind == "OR":
            self._at += 1
            parts.append(self._all(field, depth))
        found = tuple(filter(None, parts))
        return Or(found) if len(found) > 1 else next(iter(found), None)

    def _all(self, field: str | None, depth: int) -> "Query | None":
        parts: list[Query | None] = []
        while (kind := self._next().kind) not in ("close", "end"):
            joins = bool(parts) and self._next(1).kind in _STARTS
            if joins and kind == "OR":
                break
            if follows_and := joins and kind == "AND":
                self._at += 1
            part = self._near(field, depth)
            parts.append(replace(part, follows_and=follows_and) if isinstance(part, Chunk) else part)
        found = tuple(filter(None, parts))
        return And(found) if len(found) > 1 else next(iter(found), None)

    def _near(self, field: str | None, depth: int) -> "Query | None":
        left, pairs = self._one(field, depth), list[Query]()
        while (token := self._next()).kind == "near":
            self._at += 1
            if int(token.text) > FARTHEST_NEAR:
                raise InvalidQuery(f"has a distance of more than {FARTHEST_NEAR} words at character {token.place}")
            right = self._one(field, depth) if self._next().kind in _STARTS else None
            pairs.append(Near(_beside(token, left), _beside(token, right), int(token.text)))
            left = right
        return And(tuple(pairs)) if len(pairs) > 1 else next(iter(pairs), left)

    def _one(self, field: str | None, depth: int) -> "Query | None":
        token = self._next()
        self._at += 1
        if depth > DEEPEST_QUERY:
            raise InvalidQuery(f"is nested more than {DEEPEST_QUERY} deep at character {token.place}")
        if token.kind == "near":
            _beside(token, None)
        if token.kind == "open":
            inner = self.either(field, depth + 1)
            self._at += 1
            return inner
        if token.kind in ("NOT", "minus", "field") and self._next().kind in _STARTS:
            if token.kind == "field":
                return self._one(token.text, depth + 1)
            inner = self._one(field, depth + 1)
            return inner and Not(inner)
        return self._leaf(token, field)

    def _leaf(self, token: _Token, field: str | None) -> "Query | None":
        if field not in (None, "title"):
            if not token.text.strip():
                raise InvalidQuery(f"has no value for {field}: at character {token.place}")
            return Field(str(field), token.text)
        if not any(map(words_of, token.text.split())):
            return None
        if token.kind == "quoted":
            return Quoted(token.text, in_title=bool(field))
        text = token.text.lower() if token.kind in _OPERATORS else token.text
        return Chunk(text, in_title=bool(field), is_first=token is self._tokens[0])

    def _next(self, ahead: int = 0) -> _Token:
        return self._tokens[self._at + ahead]
