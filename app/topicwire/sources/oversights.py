"""Says which fields of a file were read, and notices those that the user would want read and that were not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from zoneinfo import ZoneInfo

from topicwire.sources.dates.parsing import parse_date
from topicwire.sources.fields import Parts, Record, find_parts, folded, is_document, usual_part
from topicwire.text.markup import plain_text

_OPTIONS = {"id": "id", "title": "title", "text": "text", "published_at": "date", "url": "url", "source": "source"}
_SAMPLE_SIZE = 100
_DEEPEST = 3
# In words: a sentence, a paragraph and an article.
_SENTENCE, _PARAGRAPH, _ARTICLE = 12, 30, 100
# From Thai on, scripts have few spaces or none. Two of their characters count as a word.
_WORD = re.compile(r"[\u0e00-\u0fff\u3040-\u9fff]{1,2}|[^\s\u0e00-\u0fff\u3040-\u9fff]+")


def fields_taken(records: Iterable[Parts]) -> str:
    """
    >>> records = [{"headline": "A", "body": "B"}, {"headline": "C", "summary": "D"}]
    >>> fields_taken(find_parts(record, {}) for record in records)
    "title from 'headline', text from 'body' or 'summary', no date, no source"
    """
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (part, path), count in Counter([(part, at[0]) for parts in records for part, at in parts.items()]).items():
        uses[part][path] = count
    origins = {part: " or ".join(repr(path) for path, _ in paths.most_common()) for part, paths in uses.items()}
    if "url" in origins:
        origins.setdefault("source", f"the host in {origins['url']}")
    return ", ".join(
        f"{_OPTIONS[part]} from {origins[part]}" if part in origins else f"no {_OPTIONS[part]}"
        for part in ("title", "text", "published_at", "source")
    )


def oversights(records: Sequence[Record], named: Mapping[str, str]) -> list[str]:
    """Advice on a file, from records spread over all of it. Each kind is given once."""
    advice: dict[str, str] = {}
    for record in records[:: len(records) // _SAMPLE_SIZE + 1]:
        for kind, words in _advice(record, named):
            advice.setdefault(kind, words)
    return list(advice.values())


def unread_text(record: Record, named: Mapping[str, str]) -> str | None:
    """The longest field that may be the real text. One that was passed over knowingly must be far longer than it."""
    parts = find_parts(record, named)
    unread = _unread(record, parts)
    lengths = {path: length for path, value in unread.items() if (length := _word_count(value)) >= _SENTENCE}
    read = _word_count(parts.get("text", ("", ""))[1]) if lengths else 0

    def least(path: str) -> int:
        if "text" in named or usual_part(path) == "text":
            return max(2 * read, _PARAGRAPH)
        return min(max(read, _PARAGRAPH), _ARTICLE) if read >= _SENTENCE else _SENTENCE

    return max((path for path in lengths if lengths[path] >= least(path)), key=lengths.__getitem__, default=None)


def _advice(record: Record, named: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    parts, fields = find_parts(record, named), dict(_leaves(record, _DEEPEST))
    if len(record) > 1 and all(isinstance(value, dict) for value in record.values()) and not is_document(record, named):
        yield "table", "if this JSON is a DataFrame, save it with orient='records'"
    for part, (path, value) in parts.items():
        if part in _OPTIONS and part != "source" and isinstance(value, dict) and value:
            example = f"{path}.{next(iter(value))}"
            yield part, f"{path!r} is an object. Name the field in it, as in --{_OPTIONS[part]}-field {example!r}"
    if "published_at" not in {*parts, *named, *map(usual_part, fields)}:
        dates = (path for path in fields if usual_part(path) in (None, "time") and _is_date(path, fields[path]))
        if date := next(dates, None):
            yield "no date", f"no date was found. If {date!r} holds it, use --date-field {date!r}"
    if long := unread_text(record, named):
        yield "unread", f"{long!r} holds a long text, which was not read. If it is the text, use --text-field {long!r}"
    if listed := next((path for path, value in _unread(record, parts).items() if _is_list_of_documents(value)), None):
        yield "list", f"{listed!r} holds a list of documents, which were not read. Save that list as a file of its own"
    if not {*parts, *named, *map(usual_part, fields)} & {"title", "text"}:
        names = list(fields)[:30]
        yield "nothing", f"name the title or the text with --title-field or --text-field. The fields are {names}"


def _unread(record: Record, parts: Mapping[str, tuple[str, object]]) -> Record:
    taken = [value for _, value in parts.values()]
    leaves = ((path, value) for path, value in _leaves(record, _DEEPEST) if path != "embedding")
    return {path: value for path, value in leaves if value not in taken and not _is_metadata(path)}


def _leaves(record: Record, levels: int) -> Iterator[tuple[str, object]]:
    for name, value in record.items():
        if isinstance(value, dict) and levels > 1:
            yield from ((f"{name}.{path}", inner) for path, inner in _leaves(value, levels - 1))
        else:
            yield name, value


def _is_metadata(path: str) -> bool:
    return usual_part(path.partition(".")[0]) == "metadata"


def _is_date(name: str, value: object) -> bool:
    # Any long number could be an epoch time, so there the name must agree.
    if not isinstance(value, str) or value.isdigit():
        return any(word in folded(name) for word in ("date", "time", "publish", "created"))
    try:
        return bool(parse_date(value, ZoneInfo("UTC"), day_first=True))
    except ValueError:
        return "date" in folded(name)


def _word_count(value: object) -> int:
    """A list counts if it holds paragraphs, and a table's cell does not if it holds a list, as of keywords."""
    if isinstance(value, list):
        return sum(count for item in value if isinstance(item, str) and (count := _word_count(item)) >= _SENTENCE)
    if not isinstance(value, str) or value.startswith(("{", '["', "['", "[{")):
        return 0
    return len(_WORD.findall(plain_text(value)))


def _is_list_of_documents(value: object) -> bool:
    """Pictures and links have titles too, but no date or text beside them."""
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return False
    parts = find_parts(value[0], {})
    return len(parts.keys() & {"title", "text", "published_at"}) > 1
