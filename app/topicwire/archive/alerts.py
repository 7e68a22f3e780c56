"""The alerts that each watch has raised."""

from datetime import UTC, datetime

from topicwire.archive.view import View


def latest_alerts(view: View, watch_id: str, limit: int, offset: int = 0) -> list[tuple[datetime, str]]:
    """When each was raised, and its document's digest. Newest first."""
    rows = view.rows(
        "SELECT time, digest FROM topicwire_alerts WHERE stream_id = :stream AND watch_id = :watch "
        "ORDER BY sequence DESC, number DESC LIMIT :limit OFFSET :offset",
        watch=watch_id,
        limit=limit,
        offset=offset,
    )
    return [(datetime.fromtimestamp(time, UTC), digest) for time, digest in rows]


def count_alerts(view: View, watch_id: str) -> int:
    sql = "SELECT count(*) FROM topicwire_alerts WHERE stream_id = :stream AND watch_id = :watch"
    return int(view.rows(sql, watch=watch_id)[0][0])
