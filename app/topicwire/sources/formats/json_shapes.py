"""Where the records are in a JSON object that is not itself one: an API's answer, an export, or a table of pandas."""

from topicwire.sources.fields import Record, find_parts, folded, is_document

_LIST_NAMES = {
    *("articles", "items", "entries", "stories", "documents", "docs"),
    *("hits", "results", "posts", "news", "data", "response"),
}


def records_in(outer: Record) -> list[object] | None:
    """The records that an object holds, unless it is itself a document, perhaps with a list of its own."""
    rows = _rows_of_table(outer) if str not in map(type, outer.values()) else None
    return _list_in(outer, levels=3) if rows is None else rows


def is_json_feed(outer: Record) -> bool:
    return isinstance(version := outer.get("version"), str) and "jsonfeed.org" in version.lower()


def without_envelope(record: object) -> object:
    """A hit of Elasticsearch gains the fields of its document. Its `_id` stays its id."""
    if not (isinstance(record, dict) and isinstance(record.get("_source"), dict)):
        return record
    return record | record["_source"] | ({"id": record["_id"]} if "_id" in record else {})


def _list_in(outer: Record, levels: int) -> list[object] | None:
    for name, value in outer.items():
        if levels and isinstance(value, (list, dict)) and folded(name) in _LIST_NAMES:
            items = _list_in(value, levels - 1) if isinstance(value, dict) else value
            if items is not None and _wraps(outer, items):
                return items
    return None


def _wraps(outer: Record, items: list[object]) -> bool:
    first = items[0] if items else {}
    if is_json_feed(outer) or _is_reader_export(outer):
        return True
    if not isinstance(first, dict):
        return False
    parts = find_parts(outer, {}).keys()
    return not parts & {"title", "text"} or (is_document(first, {}) and not parts & {"id", "url", "published_at"})


def _is_reader_export(outer: Record) -> bool:
    """Google Reader's form has an id and a title, as a document has. Its id names a user's list or a feed."""
    return isinstance(id := outer.get("id"), str) and id.startswith(("user/", "feed/")) and "items" in outer


def _rows_of_table(outer: Record) -> list[object] | None:
    """The rows of a DataFrame in pandas' layouts `split`, `index` and `columns`, or of a list for each column."""
    values = list(outer.values())
    if outer.keys() - {"index"} == {"columns", "data"} and _are_lists(values) and _are_lists(outer["data"]):
        return [dict(zip(map(str, outer["columns"]), row, strict=False)) for row in outer["data"]]
    if _are_lists(values) and len(set(map(len, values))) == 1:
        rows: list[object] = [dict(zip(outer, row, strict=True)) for row in zip(*values, strict=True)]
        return rows if rows and is_document(rows[0], {}) else None
    if not values or not all(isinstance(value, dict) for value in values):
        return None
    # Only numbers count as labels of rows. Others may be the fields of one document, as in `title.en`.
    if all(map(str.isdecimal, outer)):
        return [{"index": label} | row for label, row in outer.items()]
    if (labels := values[0]) and all(map(str.isdecimal, labels)):
        return [{"index": label} | {name: column.get(label) for name, column in outer.items()} for label in labels]
    return None


def _are_lists(values: list[object]) -> bool:
    return all(isinstance(value, list) for value in values)
