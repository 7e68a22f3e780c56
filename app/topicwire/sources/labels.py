"""The true stories of a labelled file. They are kept apart from its documents, so no detector can see them."""

import re
import unicodedata
from typing import Any

from topicwire.domain.document import Document
from topicwire.sources.errors import InvalidDocument
from topicwire.sources.fields import value_at

USUAL_FIELDS = ("labels", "label")
STORYLINE_FIELD = "storyline"

_LIST_IN_A_CELL = re.compile(r"""\[(["']?)(.*?)["']?\]""")
_WHOLE_NUMBER = re.compile(r"^(-?\d+)\.0$")


class Labels:
    """Collects `stories` by document id: the first of `every` label. A field may be nested, as in `metadata.story`.

    `storylines` has those that the documents name.
    """

    def __init__(self, field: str | None = None) -> None:
        self.fields = (field,) if field else USUAL_FIELDS
        self.stories: dict[str, str] = {}
        self.every: dict[str, list[str]] = {}
        self.storylines: dict[str, str] = {}

    def read(self, record: dict[str, Any], document: Document) -> None:
        for field in self.fields:
            if names := _stories(field, value_at(record, field)):
                if self.stories.setdefault(document.id, names[0]) != names[0]:
                    raise InvalidDocument(field, f"the id {document.id!r} came before with another label")
                self.every.setdefault(document.id, names)
                if storylines := _stories(STORYLINE_FIELD, record.get(STORYLINE_FIELD)):
                    self.storylines.setdefault(document.id, storylines[0])
                return

    def differing_only_in_case(self) -> tuple[str, str] | None:
        """Two labels that may be one story typed twice, or two ids."""
        spellings: dict[str, str] = {}
        pairs = ((spellings.setdefault(story.casefold(), story), story) for story in self.stories.values())
        return next((pair for pair in pairs if pair[0] != pair[1]), None)


def _stories(field: str, value: object) -> list[str]:
    if isinstance(value, str) and value.endswith("]") and (listed := _LIST_IN_A_CELL.fullmatch(value)):
        quote, items = listed[1], listed[2]
        value = re.split(r"""["'], ?["']""" if quote else ",", items)
    names = (_story(field, item) for item in (value if isinstance(value, list) else [value]))
    return [name for name in dict.fromkeys(names) if name]


def _story(field: str, value: object) -> str:
    if isinstance(value, bool | list | dict):
        raise InvalidDocument(field, "expected a string or a number that names the story, or a list of them")
    # Exporters write 7 as 7.0 once a column has a gap.
    return "" if value is None else _WHOLE_NUMBER.sub(r"\1", unicodedata.normalize("NFKC", str(value)).strip())
