"""What `analyze` takes besides `Document`s."""

from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as arrow
import pytest

from tests.support.planted import planted
from topicwire import AnalysisError, AnalysisOptions, analyze

DOCUMENTS = planted(40)
ROWS = [{"id": int(item.id), "body": item.text, "date": item.published_at, "language": "en"} for item in DOCUMENTS]
OPTIONS = AnalysisOptions(topics=4, iterations=10)
ONE = AnalysisOptions(topics=1, iterations=1)


@pytest.mark.parametrize(
    "shape",
    [
        list,
        iter,
        pd.DataFrame,
        pl.DataFrame,
        pl.LazyFrame,
        arrow.Table.from_pylist,
        lambda rows: pd.DataFrame(rows).set_index(["id", "date"]),
        lambda rows: pd.DataFrame(rows).set_index("date").rename_axis(None),
        lambda rows: pd.DataFrame(rows).convert_dtypes(dtype_backend="pyarrow"),
        lambda rows: pd.DataFrame(rows).itertuples(),
    ],
)
def test_rows_give_what_documents_do(shape):
    assert analyze(shape(ROWS), OPTIONS).summary == analyze(DOCUMENTS, OPTIONS).summary


@pytest.mark.parametrize("shape", [list, pd.Series, pl.Series, np.array])
def test_each_string_has_a_row_even_if_empty_or_repeated(shape):
    analysis = analyze(shape(["ferry aground", None, "ferry aground", " "]), ONE)
    assert analysis.document_ids == ["row-0", "row-1", "row-2", "row-3"]
    assert [len(row.topics) for row in analysis.mixtures()] == [1, 0, 1, 0]
    assert "documents with no usable word, and so no topic: 2" in analysis.summary.warnings


def test_missing_cells_and_dates_of_any_type_are_read():
    dates = [pd.Timestamp("2026-03-02"), date(2026, 3, 2), np.datetime64("2026-03-02", "ns"), "2 March 2026"]
    frame = pd.DataFrame(
        {
            "id": [1, 2, 3, 4, 5, np.nan, 7],
            "title": ["ferry", np.nan, pd.NA, "ferry", None, "ferry", "ferry"],
            "text": [None, "ferry", "ferry", np.float32("nan"), None, "", ""],
            "date": pd.Series([*dates, pd.NaT, np.nan, np.datetime64("NaT", "ns")], dtype=object),
            "tokens": range(7),
            0: pd.period_range("2026-01", periods=7, freq="M"),
        }
    )
    rows = analyze(frame, AnalysisOptions(topics=1, iterations=1, timezone="Europe/Oslo")).mixtures()
    assert [row.id for row in rows] == ["1", "2", "3", "4", "5", "row-5", "7"]
    assert [row.published_at for row in rows] == [datetime(2026, 3, 1, 23, tzinfo=UTC)] * 4 + [None] * 3


def test_columns_can_be_named():
    frame, fields = pl.DataFrame({"text": ["a teaser"], "Stück": ["ferry"], "when": ["2026-03-02"]}), {"text": "Stück"}
    analysis = analyze(frame, ONE, fields=fields | {"published_at": "when"})
    assert (analysis.vocabulary, analysis.summary.first_published.day) == (["ferry"], 2)


@pytest.mark.parametrize(
    ("shape", "fields"),
    [
        (list, None),
        (pl.Series, None),
        (lambda lists: pd.DataFrame({"tokens": list(map(np.array, lists)), "title": "Shown only"}), None),
        (lambda lists: pl.DataFrame({"lemmas": lists}), {"tokens": "lemmas"}),
    ],
)
def test_ready_made_tokens_are_taken_as_they_are(shape, fields):
    given = shape([["the", "Ferries", "ferry", "2026"], ["white_house", "the", "Drop"], []])
    analysis = analyze(given, AnalysisOptions(topics=2, iterations=5, stop_words=["drop"]), fields=fields)
    assert analysis.vocabulary == ["the", "Ferries", "ferry", "2026", "white_house"]
    assert analysis.transform(given, fields=fields).shape == (3, 2)
    with pytest.raises(AnalysisError, match="made from ready-made tokens"):
        analysis.transform(["the ferry"])


@pytest.mark.parametrize(
    ("documents", "fields", "cause"),
    [
        (pd.DataFrame({"title": ["ferry"]}), {"text": "story"}, "no column 'story'; the columns are: title"),
        (pd.DataFrame({"stuff": ["ferry"], "n": 1}), None, "no row has a title or a text.*stuff, n"),
        (pd.DataFrame({"title": ["ferry"]}), {"body": "title"}, "'body' is not one of id, title"),
        (pd.DataFrame({"title": ["ferry", 1984]}), None, "row 1: title: expected a string, not a number"),
        (pd.DataFrame({"title": ["ferry"], "date": "soon"}), None, "row 0: date: "),
        (pd.DataFrame({"title": ["ferry"], "date": "02/03/2026"}), None, "unknown order: convert the column to dates"),
        (pd.DataFrame({"title": []}), None, "there are no documents"),
        (pd.DataFrame({"title": [np.nan]}), None, "no document has a usable word"),
        ("news.csv", None, "not a single str"),
        ({"title": ["ferry"]}, None, "not a single dict"),
        (["ferry", 7], None, "row 1: expected a mapping, a string or a list of tokens, not int"),
        ([["ferry", 7]], None, "row 0: tokens: expected a list of strings"),
        ([["ferry"], "ferry"], None, "some documents have ready-made tokens"),
    ],
)
def test_what_cannot_be_read_is_named(documents, fields, cause):
    with pytest.raises(AnalysisError, match=cause):
        analyze(documents, fields=fields)


def test_a_long_text_that_is_not_read_is_named():
    frame = pd.DataFrame({"title": ["Ferry aground"], "story": ["Tugs are on the way to the ferry. " * 5]})
    analysis = analyze(frame, ONE, fields={"text": "story"})
    for read in (lambda: analyze(frame, ONE), lambda: analysis.transform(frame)):
        with pytest.warns(UserWarning, match="'story' holds a long text.*fields={'text': 'story'}") as caught:
            read()
        assert [warning.filename for warning in caught] == [__file__]
