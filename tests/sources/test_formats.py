import gzip
import io
import json
from zoneinfo import ZoneInfo

import pytest

from topicwire.cli.output.export_formats import WRITERS
from topicwire.domain.document import Document
from topicwire.sources.errors import UnreadableFile
from topicwire.sources.files.reader import DocumentReader
from topicwire.sources.formats.choice import ReadOptions
from topicwire.sources.labels import Labels

RECORDS = [
    {"id": "a", "title": "Färja aground", "text": 'Tugs, "boats";\nmore', "date": "2026-03-02"},
    {"id": "b", "title": "Bakers strike", "text": "", "date": "2026-03-17"},
]
EXPECTED = [tuple(record.values()) for record in RECORDS]
CSV = 'id,title,text,date\na,Färja aground,"Tugs, ""boats"";\nmore",2026-03-02\nb,Bakers strike,,2026-03-17\n'
COLUMNS = {name: [record[name] for record in RECORDS] for name in RECORDS[0]}
ARRAY = json.dumps(RECORDS, indent=2, ensure_ascii=False)


def separated_by(separator):
    return CSV.replace(",", separator).replace(f"Tugs{separator}", "Tugs,")


@pytest.fixture
def read(tmp_path):
    def rows_and_messages(content, on_record=None, **options):
        (tmp_path / "news").write_bytes(content if isinstance(content, bytes) else content.encode())
        messages = []
        reader = DocumentReader(
            ZoneInfo("UTC"),
            messages.append,
            on_record=on_record,
            options=ReadOptions(**options),
            on_warning=messages.append,
        )
        documents = reader.read_files([tmp_path / "news"])
        rows = [(each.id, each.title, each.text, str(each.published_at)[:10]) for each in documents]
        return rows, "\n".join(map(str, messages))

    return rows_and_messages


FORMS = {
    "CSV": CSV,
    "gzip": gzip.compress(CSV.encode()),
    "byte-order mark and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "UTF-16": CSV.encode("utf-16"),
    "CR": CSV.replace("\n", "\r"),
    "semicolons": "sep=;\n" + separated_by(";"),
    "tabs": separated_by("\t"),
    "spaces after commas": separated_by(", "),
    "empty rows": "\n" + CSV.replace("\nb", "\n,,,\n\nb") + " \n",
    "titles above": "Summary\n[draft] Export of March,,,\n\n" + CSV,
    "other names": CSV.replace("id,title,text,date", "GUID, Headline ,Body,Published At"),
    "day first": CSV.replace("2026-03-02", "02/03/2026").replace("2026-03-17", "17/03/2026"),
    "month first": CSV.replace("2026-03-02", "3/2/2026").replace("2026-03-17", "3/17/2026"),
    "joined files": CSV.replace("\nb", "\n\ufeffid,title,text,date\nb"),
    "missing values": CSV.replace(",,", ",NA,"),
    "array": ARRAY,
    "JSON Lines with CR": "\r".join(map(json.dumps, RECORDS)),
    "a NUL in the header": CSV.replace("date", "date\0"),
    "array on a line": "\ufeff" + json.dumps(RECORDS[::-1]),
    "jq": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "NewsAPI": json.dumps({"status": "ok", "articles": RECORDS}, indent=1),
    "NewsAPI pages": "\n".join(json.dumps({"articles": page}) for page in (RECORDS[:1], RECORDS[1:], [])),
    "NewsAPI's stubs": json.dumps({"articles": [{"title": "[Removed]", "url": "https://removed.com"}, *RECORDS]}),
    "pandas' columns": json.dumps({name: dict(enumerate(column)) for name, column in COLUMNS.items()}),
    "pandas' index": json.dumps(dict(enumerate(RECORDS))),
    "pandas' split": json.dumps({"columns": list(COLUMNS), "index": [0, 1], "data": EXPECTED}),
    "a list for each column": json.dumps(COLUMNS),
    "one long line": json.dumps({"title": "Export", "padding": "x" * 3_000_000, "response": {"results": RECORDS}}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_documents(read, form):
    assert read(FORMS[form]) == (EXPECTED, "")


@pytest.mark.parametrize(
    ("content", "options", "hint"),
    [
        (CSV.encode("cp1252"), {"encoding": "cp1252"}, "news:2: not UTF-8: name the encoding"),
        (ARRAY.encode("cp1252"), {"encoding": "cp1252"}, "news:4: not UTF-8: name the encoding"),
        (CSV.encode("utf-16-le"), {"encoding": "utf-16-le"}, "--encoding utf-16-le"),
        (CSV.replace("2026-03-02", "2/3/26"), {"day_first": True}, "--day-first"),
        (CSV.replace("date", "Aired"), {"fields": {"published_at": "aired"}}, "--date-field 'Aired'"),
        (
            CSV.replace("title,text", "Rubrik,Brödtext"),
            {"fields": {"title": "rubrik", "text": "Brödtext"}},
            "--title-field",
        ),
        (
            json.dumps([record | {"title": {"en": record["title"]}} for record in RECORDS]),
            {"fields": {"title": "title.en"}},
            "--title-field 'title.en'",
        ),
        (
            json.dumps(
                [{"id": r["id"], "title": r["title"], "text": r["text"], "meta": {"on": r["date"]}} for r in RECORDS]
            ),
            {"fields": {"published_at": "meta.on"}},
            "--date-field 'meta.on'",
        ),
        (CSV.replace("date", "Time"), {"fields": {"published_at": "time"}}, "--date-field 'Time'"),
    ],
    ids=range(9),
)
def test_the_message_names_the_option_that_helps(read, content, options, hint):
    assert hint in read(content)[1]
    assert read(content, **options) == (EXPECTED, "")


@pytest.mark.parametrize(
    ("content", "kept", "message"),
    [
        (CSV.replace("Bakers", "Bakers, angry,"), "a", "news:4: 6 cells under 4 columns"),
        (CSV.replace("Bakers", '"Bakers'), "a", "news:4: a quotation mark is out of place"),
        (ARRAY.replace("2026-03-17", "soon"), "a", "news:8: item 2: date: 'soon' is not a date"),
        (ARRAY[:-30], "a", "news:8: broken JSON at line 12"),
        ('{"id": "x",\n' + "\n".join(map(json.dumps, RECORDS)), "ab", "news:1: broken JSON"),
        (f"My export\n{ARRAY}", "ab", "news:1: not JSON: 'My export'"),
        ("id,title\n", "", "no records"),
        ('{"title": {"a": "Ferry aground"}, "text": {"a": "Tugs"}}', "", "orient='records'"),
        (ARRAY[:-1], "ab", "cut short"),
        ("[" * 100_000, "", "neither JSON"),
        ('[{"a":' + "[" * 100_000, "", "nested too deeply"),
        (b"PK\3\4\x14\0", "", "damaged or cut short"),
        (gzip.compress(b"[" + b" " * 30_000_000), "", "grows more than 100 times"),
        (CSV + "\0", "ab", "news:5: it holds a NUL byte"),
        (CSV.replace('more"', 'more"\0'), "b", "news:2: it holds a NUL byte"),
        ("\0" + "\n".join(map(json.dumps, RECORDS)), "b", "news:1: it holds a NUL byte"),
        ("\n".join(map(json.dumps, RECORDS)).replace("Tugs", "\0"), "b", "it holds a NUL byte"),
        (ARRAY.replace("Bakers", "\0"), "a", "it holds a NUL byte"),
    ],
    ids=range(18),
)
def test_damage_is_named_and_the_rest_is_kept(read, content, kept, message):
    rows, messages = read(content)
    assert "".join(row[0] for row in rows) == kept
    assert message in messages


@pytest.mark.parametrize("format", WRITERS)
def test_an_export_is_read_back_as_it_was(reading, format):
    cells = ["-5%", "'-5%", "''=1", " +47", "@bob", "'Enough'", "NA", "null", " padded ", "two\r\nlines\rand a NUL \0"]
    documents = [Document(id=cell, title=cell, text=cell, metadata=cell) for cell in cells]
    documents += [Document(id=str(value), title="Ferry", metadata=value) for value in (-5, {"a": ["=1"]}, None)]
    records = [document.model_dump(mode="json") | {"received_at": None} for document in documents]
    WRITERS[format](records, file := io.BytesIO())
    read = reading(file.getvalue())
    assert (read.documents, read.complaints) == (documents, "")


def test_other_tables_keep_their_apostrophes(reading):
    assert reading("id,title\na,'-5% is too much' says union\n").column("title") == ["'-5% is too much' says union"]


def test_unquoted_tsv_may_begin_a_cell_with_a_quotation(read):
    rows, messages = read('id\ttitle\na\t"Enough" says mayor\nb\t"Unclosed\nc\tBakers strike\n')
    assert ([row[1] for row in rows], messages) == (['"Enough" says mayor', '"Unclosed', "Bakers strike"], "")


def test_a_column_with_the_time_of_day_orders_the_rows(read):
    rows, messages = read("id,Date,Time,Title\nb,17/03/2026,2:15 PM,B\nc,17/03/2026,18:00,C\na,17/03/2026,8:15,A\n")
    assert ([row[0] for row in rows], messages) == (["a", "b", "c"], "")


def test_a_single_column_keeps_its_commas(read):
    assert [row[1] for row in read('Headline\nFerry aground, none hurt\n"A, b"\n')[0]] == [
        "Ferry aground, none hurt",
        "A, b",
    ]


def test_a_document_with_a_list_of_its_own_is_not_unwrapped(read):
    rows, messages = read(json.dumps(RECORDS[1] | {"articles": RECORDS}))
    assert rows == EXPECTED[1:]
    assert "'articles' holds a list of documents, which were not read" in messages


def test_a_named_field_that_no_record_has_is_an_error(read):
    with pytest.raises(UnreadableFile, match="no record has a field 'when'"):
        read(CSV, fields={"published_at": "when"})


def test_labels_come_from_a_table_too(read):
    labels = Labels()
    read("id;title;Label\na;A;7\nb;B;7.0\nc;C;['x y', 'z']\nd;D;\n", on_record=labels.read)
    assert labels.stories == {"a": "7", "b": "7", "c": "x y"}
    assert labels.every["c"] == ["x y", "z"]


def test_a_label_is_the_same_however_its_accents_are_encoded(read):
    labels = Labels()
    read("id;title;label\na;A;F\u00e4rja\nb;B;Fa\u0308rja\n", on_record=labels.read)
    assert labels.stories == {"a": "Färja", "b": "Färja"}
