"""Upgrades an archive of release 0.2.0, which kept all streams' terms in one table."""

import logging
from time import monotonic

from sqlalchemy import column, insert, inspect, select, table, update

from topicwire.archive.dialects.dialect import PATIENCE_SECONDS, Dialect
from topicwire.archive.tables import ARCHIVE, DOCUMENTS, SCHEMA_VERSION, STREAMS

logger = logging.getLogger(__name__)

_SHARED = "topicwire_terms"


def part_terms_by_stream(dialect: Dialect) -> None:
    """Each stream is one transaction, so an upgrade that is cut short goes on from there. Several may run at once."""
    with dialect.reading(monotonic() + 2 * PATIENCE_SECONDS) as connection:
        if not inspect(connection).has_table(_SHARED):
            return
    with dialect.writing() as connection:
        connection.execute(update(ARCHIVE).values(version=SCHEMA_VERSION))  # From here on, 0.2.0 refuses it.
        stream_ids = connection.scalars(select(STREAMS.c.id).order_by(STREAMS.c.id)).all()
    for number, stream_id in enumerate(stream_ids, 1):
        terms = dialect.terms(stream_id)
        shared = table(_SHARED, *(column(one.name) for one in terms.c))
        own = select(shared).where(shared.c.rowid.in_(select(DOCUMENTS.c.id).filter_by(stream_id=stream_id)))
        with dialect.writing() as connection:
            dialect.lock_schema(connection)
            if inspect(connection).has_table(_SHARED) and not inspect(connection).has_table(terms.name):
                logger.info("Upgrading the search index: stream %d of %d", number, len(stream_ids))
                dialect.create_terms(connection, stream_id)
                connection.execute(insert(terms).from_select(list(terms.c), own.order_by(shared.c.rowid)))
    with dialect.writing() as connection:
        dialect.lock_schema(connection)
        connection.exec_driver_sql(f"DROP TABLE IF EXISTS {_SHARED}")
