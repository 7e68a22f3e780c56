"""The titles that editors give to storylines. A topic's title is in its summary.

They are rows among the quotes, under a prefix that no topic's id has. So they outlast the totals of a storyline that
shrinks to one topic, and a rebuild leaves them alone.
"""

from collections.abc import Iterable, Sequence

from topicwire.archive.changeset import Changeset
from topicwire.archive.view import View

_PREFIX = "storyline:"
_OWN = "FROM topicwire_quotes WHERE stream_id = :stream"
_ADDING = "INSERT INTO topicwire_quotes VALUES (:stream, :key, 'title', :title) ON CONFLICT DO NOTHING"


def read_titles(view: View, storyline_ids: Iterable[str]) -> dict[str, str]:
    keys = [_PREFIX + id for id in storyline_ids]
    rows = view.rows_among(f"SELECT topic_id, words {_OWN} AND topic_id IN :ids", keys)
    return {key.removeprefix(_PREFIX): words.decode() for key, words in rows}


def put_titles(view: View, commits: Sequence[Changeset]) -> None:
    """A merged storyline leaves its title to a survivor that has none. Call it once the topics are stored."""
    merged = [id for commit in commits for id in commit.storyline_merges]
    if any(commit.storyline_titles for commit in commits) or read_titles(view, merged):
        for commit in commits:
            for id, title in commit.storyline_titles.items():
                _drop(view, id)
                if title:
                    view.run(_ADDING, key=_PREFIX + id, title=title.encode())
            for id, survivor in commit.storyline_merges.items():
                if survivor and (title := read_titles(view, [id]).get(id)):
                    _drop(view, id)
                    view.run(_ADDING, key=_PREFIX + survivor, title=title.encode())
    if any(not (topic and topic.documents) for commit in commits for topic in commit.topics.values()):
        _drop_those_of_no_document(view)


def _drop(view: View, storyline_id: str) -> None:
    view.run(f"DELETE {_OWN} AND topic_id = :key", key=_PREFIX + storyline_id)


def _drop_those_of_no_document(view: View) -> None:
    view.run(
        f"DELETE {_OWN} AND topic_id > :first AND topic_id < :last AND NOT EXISTS (SELECT 1 FROM topicwire_topics "
        "WHERE stream_id = :stream AND documents + 0 <> 0 "
        f"AND storyline_id = substr(topicwire_quotes.topic_id, {len(_PREFIX) + 1}))",
        first=_PREFIX,
        last=_PREFIX + "~",
    )
