"""One stream does not sway another's searches, also in an archive that release 0.2.0 began."""

from contextlib import closing, contextmanager
from time import monotonic

import psycopg
import pytest
from sqlalchemy import inspect

from topicwire.archive.archive import Archive, IndexedDocument, Selection
from topicwire.archive.database import Database
from topicwire.archive.errors import ArchiveUnavailable
from topicwire.archive.shelves import Shelves
from topicwire.domain.record import Record
from topicwire.search.conditions import Term
from topicwire.search.query import Or
from topicwire.search.terms import EVERY_DOCUMENT, Terms
from topicwire.service.shelf import open_database

MINE = ["ferry aground", "merger talks", "merger off", "ferry ferry " + "tide " * 30, *["weather mild"] * 8]
# As release 0.2.0 made it.
SHARED_TABLE = {
    "sqlite": "CREATE VIRTUAL TABLE topicwire_terms USING fts5(title, text, tags, tokenize=ascii)",
    "postgresql": "CREATE TABLE topicwire_terms (rowid bigint PRIMARY KEY, title text, text text, vector tsvector)",
}


@pytest.fixture
def link(database, tmp_path):
    opened = open_database(database.get("database_url"), tmp_path)
    with closing(opened.dialect):
        yield opened


def soon():
    return monotonic() + 60


def add(archive, name, texts):
    archive.begin_stream(name, {})
    terms = (Terms("en", [], text.split(), [EVERY_DOCUMENT]) for text in texts)
    documents = {str(number): IndexedDocument(f"t{number}", number, one) for number, one in enumerate(terms)}
    archive.apply(archive.stream(name, soon()), {}, documents, {})


def results(archive, name):
    selection = Selection(archive.stream(name, soon()).id, Or((Term("ferry"), Term("merger"))))
    return [find(selection, "relevance", 0, 20, soon()) for find in (archive.find_documents, archive.find_topics)]


def test_the_order_of_results_does_not_show_another_streams_words(link):
    archive = Archive(link)
    add(archive, "mine", MINE)
    alone = results(archive, "mine")
    assert [total for _, total in alone] == [4, 4]
    for name, texts in {"ferries": ["ferry"] * 9, "mergers": ["merger"] * 60, "long": ["tide " * 5000] * 9}.items():
        add(archive, name, texts)
        assert results(archive, "mine") == alone


def test_a_search_reads_no_more_when_another_stream_is_large(link, database, monkeypatch):
    archive, reading, work = Archive(link), link.dialect.reading, []
    rows_read = (
        "SELECT coalesce(sum(pg_stat_get_xact_tuples_returned(oid)), 0) FROM pg_class "
        "WHERE starts_with(relname, 'topicwire')"
    )

    @contextmanager
    def counted(deadline):
        """SQLite counts its steps, and PostgreSQL its rows."""
        with reading(deadline) as connection:
            if connection.dialect.name == "sqlite":
                connection.connection.driver_connection.set_progress_handler(lambda: work.append(1), 1)
                yield connection
            else:
                before = connection.exec_driver_sql(rows_read).scalar()
                yield connection
                work.append(connection.exec_driver_sql(rows_read).scalar() - before)

    def cost():
        if "database_url" in database:  # As its autovacuum would.
            with psycopg.connect(database["database_url"], autocommit=True) as connection:
                connection.execute("VACUUM ANALYZE")
        results(archive, "mine")
        work.clear()
        results(archive, "mine")
        return sum(work)

    monkeypatch.setattr(link.dialect, "reading", counted)
    add(archive, "mine", MINE + ["weather mild"] * 3000)
    alone = cost()
    add(archive, "large", ["ferry merger"] * 1000)
    assert 0 < cost() < 2 * alone


def test_an_archive_with_one_table_of_terms_opens_whole_even_after_a_failed_upgrade(link, monkeypatch):
    archive, shelves, names = Archive(link), Shelves(link), ("mine", "other")
    add(archive, "mine", MINE)
    add(archive, "other", ["ferry"] * 5)
    record = Record("name", "version", b"the only copy", 1.0, ["archived/size/1"])
    shelves.keep(shelf := shelves.open("mine", "epoch"), [record])
    before = [results(archive, name) for name in names]
    with link.writing() as connection:
        connection.exec_driver_sql(SHARED_TABLE[connection.dialect.name])
        for terms in map(link.dialect.terms, (1, 2)):
            columns = ", ".join(terms.c.keys())
            connection.exec_driver_sql(f"INSERT INTO topicwire_terms ({columns}) SELECT {columns} FROM {terms.name}")
            connection.exec_driver_sql(f"DROP TABLE {terms.name}")
        connection.exec_driver_sql("UPDATE topicwire_archive SET version = 1")

    def create_only_the_first(connection, stream_id):
        create_terms(connection, stream_id)
        if stream_id == 2:
            raise OSError("the disk is full")

    link, create_terms = Database(link.dialect), link.dialect.create_terms
    archive, shelves = Archive(link), Shelves(link)
    with monkeypatch.context() as patch, pytest.raises(ArchiveUnavailable, match="full"):
        patch.setattr(link.dialect, "create_terms", create_only_the_first)
        results(archive, "mine")
    assert list(shelves.contents(shelf)) == [record]
    assert [results(archive, name) for name in names] == before
    assert list(shelves.contents(shelf)) == [record]
    with link.reading(soon()) as connection:
        assert not inspect(connection).has_table("topicwire_terms")
        assert connection.exec_driver_sql("SELECT version FROM topicwire_archive").scalar() == 2
