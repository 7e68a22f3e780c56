import bz2
import gzip
import io
import json
import lzma
import random
import sys
import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import starmap
from pathlib import Path
from zoneinfo import ZoneInfo

import pyarrow as arrow
import pyarrow.parquet
import pytest

from topicwire.sources.files.reader import DocumentReader
from topicwire.sources.files.unpacking import as_file, zstd

CASES = Path(__file__).parent / "cases"
CSV = b"id,title\na,Ferry aground\nb,Bakers strike\n"
SCHEMAS = "http://schemas.openxmlformats.org"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def parquet(columns, **options):
    pyarrow.parquet.write_table(arrow.table(columns), buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def workbook(sheets):
    """A sheet whose name begins with "hidden" is hidden. A cell is a string, a number, or a day number in a tuple."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c s="1"><v>{value[0]}</v></c>' if isinstance(value, tuple) else f"<c><v>{value}</v></c>"

    listed, links, parts = "", "", {}
    for id, (name, rows) in enumerate(sheets.items(), 1):
        state = "hidden" if name.startswith("hidden") else "visible"
        listed += f'<sheet name="{name}" sheetId="{id}" state="{state}" r:id="r{id}"/>'
        kind = f"{SCHEMAS}/officeDocument/2006/relationships/worksheet"
        links += f'<Relationship Id="r{id}" Type="{kind}" Target="worksheets/{id}.xml"/>'
        cells = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        parts[f"xl/worksheets/{id}.xml"] = f"<worksheet><sheetData>{cells}</sheetData></worksheet>"
    with zipfile.ZipFile(CASES / "articles.xlsx") as real:
        parts["_rels/.rels"] = real.read("_rels/.rels")
    namespace = f'xmlns:r="{SCHEMAS}/officeDocument/2006/relationships"'
    parts["xl/workbook.xml"] = f"<workbook {namespace}><sheets>{listed}</sheets></workbook>"
    parts["xl/_rels/workbook.xml.rels"] = f"<Relationships>{links}</Relationships>"
    parts["xl/styles.xml"] = '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>'
    return zipped(parts)


PACKINGS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": zstd.compress,
    "zip": lambda data: zipped({"news.csv": data}),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_packed_file_is_read_from_a_path_and_from_a_slow_pipe(reading, packing):
    packed = PACKINGS[packing](CSV)
    read = reading(packed)
    assert (read.column("id"), read.complaints) == (["a", "b"], "")
    pipe = as_file(bytes([byte]) for byte in packed)
    assert list(DocumentReader(ZoneInfo("UTC"), pytest.fail).read_stream(pipe, "pipe")) == read.documents


@pytest.mark.parametrize("packing", ["bzip2", "xz", "zstd"])
def test_joined_files_are_read_and_a_cut_one_is_named(reading, packing):
    first, second = PACKINGS[packing](CSV), PACKINGS[packing](b"c,Fog\n")
    assert reading(first + second).column("id") == ["a", "b", "c"]
    read = reading(first + second[:12])
    assert (read.column("id"), f"the {packing} data is cut short" in read.complaints) == (["a", "b"], True)


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_bomb_is_refused(reading, packing):
    assert f"the {packing} data grows more than 100 times" in reading(PACKINGS[packing](b"a" * 20_000_000)).complaints


def test_the_files_in_an_archive_share_one_limit(reading):
    member = gzip.compress(b"[{}" + b" " * 10_000_000)
    assert "grows more than 100 times" in reading(zipped({"a.gz": member, "b.gz": member})).complaints


def test_parquet_is_limited_by_its_rows_too(reading):
    bomb = parquet({"text": ["a" * 100_000] * 250}, compression="zstd")
    assert "Parquet data grows more than 100 times" in reading(bomb).complaints


FILES = {
    "10.txt": "Fog closes the airport\r\n\r\nNo flights.\r\n\r\nNone at all.\r\n",
    "2.txt": "Summary\n<b>Only</b> a text,\nin lines.",
    "more/table.txt": CSV,
    "more/one.json": json.dumps({"id": "c", "headline": "Storm"}, indent=1),
    "more/sheet.xlsx": workbook({"News": [["id", "title"], ["d", "Flood"]]}),
    "README.md": "About these files",
    "photo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    "latin.txt": "Färja".encode("cp1252"),
    ".DS_Store": b"\0\0\0\1",
    "__MACOSX/._2.txt": b"\0\5",
}


@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_folder_or_an_archive_holds_texts_and_files_of_records(reading, tmp_path, is_zipped):
    for name, content in FILES.items() if not is_zipped else ():
        (path := tmp_path / "news" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    read = reading(zipped(FILES) if is_zipped else tmp_path / "news")
    assert read.column("id") == ["news/2.txt", "news/10.txt", "c", "d", "a", "b"]
    assert read.column("title")[:2] == ["", "Fog closes the airport"]
    assert read.column("text")[:2] == [FILES["2.txt"], "No flights.\n\nNone at all."]
    assert [warning.partition("news/")[2] for warning in read.warnings] == [
        "README.md: skipped: it describes the other files",
        "photo.png: skipped: it is not text: it holds NUL bytes",
    ]
    assert read.notes[-1].endswith("text files, each read as one undated document: 3")
    assert ["latin.txt:1: not UTF-8" in str(bad) for bad in read.rejections] == [True]


def test_a_linked_folder_is_read_once_and_every_other_link_is_named(reading, tmp_path):
    for folder in ("news/march", "elsewhere"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "a.txt").write_text("Ferry aground")
    links = {"april": "../elsewhere", "latest": "march", "loop": ".", "lost": "nowhere", "up": ".."}
    for link, target in links.items():
        (tmp_path / "news" / link).symlink_to(target)
    read = reading(tmp_path / "news")
    assert read.column("id") == ["news/april/a.txt", "news/march/a.txt"]
    skipped = sorted(Path(warning.partition(": skipped")[0]).name for warning in read.warnings)
    assert skipped == ["latest", "loop", "lost", "up"]


def test_zip_members_of_one_name_are_all_read(reading):
    members = [("a.csv", CSV), ("a.csv", "id,title\nc,Fog"), ("b.txt", "Storm"), ("b.txt", "Flood")]
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive, pytest.warns(UserWarning, match="Duplicate name"):
        list(starmap(archive.writestr, members))
    assert reading(buffer.getvalue()).column("id") == ["a", "b", "c", "news/b.txt (1)", "news/b.txt"]


@pytest.mark.parametrize("by", [["date", "source"], ["year", "month", "day", "source"]])
def test_a_partitioned_table_gets_its_columns_back_from_its_folders(reading, tmp_path, by):
    columns = {"date": ["2026-03-02", "2026-03-17"], "year": [2026] * 2, "month": [3] * 2, "day": [2, 17]}
    columns |= {"source": ["Coast Post/News", None], "title": ["Ferry", "Fog"]}
    table = arrow.table({name: columns[name] for name in [*by, "title"]})
    pyarrow.parquet.write_to_dataset(table, tmp_path / "news", by)
    (tmp_path / "news/_SUCCESS").touch()
    read = reading(tmp_path / "news")
    assert (read.dates, read.complaints) == (["2026-03-02 00:00", "2026-03-17 00:00"], "")
    assert read.column("source") == columns["source"]
    assert reading(max((tmp_path / "news").rglob("*17/*/*.parquet"))).dates == ["2026-03-17 00:00"]


def test_a_records_own_time_comes_before_its_folders_date(reading):
    read = reading(zipped({"date=2026-03-02/0.csv": "title,timestamp\nFog,\nFerry,2026-03-02 08:15\n"}))
    assert read.dates == ["2026-03-02 00:00", "2026-03-02 08:15"]


def test_a_table_named_as_a_text_may_end_its_lines_with_carriage_returns(reading):
    assert reading(zipped({"news.txt": CSV.replace(b"\n", b"\r")})).column("id") == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"inner.zip": zipped({"a.csv": CSV})}), "news/inner.zip:1: a zip archive inside another"),
        (zipped({"a.csv": CSV}, zipfile.ZIP_BZIP2), "unpack the archive first"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "not a workbook"),
        (zipped({}), "no records"),
        (b"7z\xbc\xaf'\x1c\0\4" * 9, "neither text, Parquet, a workbook nor a zip archive"),
        (parquet({"title": ["Ferry"]})[:-20], "Parquet file cannot be read"),
        (parquet({"title": [1.5]}), "title: expected a string, not a number"),
        (workbook({"Sums": [["Rubrik", 3]]}), "sheet 'Sums': it has no title or text column"),
        (workbook({"News": [["id", "title"], [1.2345678901234568e17, "A"]]}), "a spreadsheet has rounded"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_named(reading, content, cause):
    read = reading(content)
    assert (read.documents, cause in read.complaints) == ([], True)


@pytest.mark.parametrize("name", ["articles.parquet", "articles.xlsx", "articles.csv.bz2", *PACKINGS])
def test_a_damaged_file_gives_documents_or_a_message(reading, name):
    chance, whole = random.Random(0), PACKINGS[name](CSV) if name in PACKINGS else (CASES / name).read_bytes()
    for _ in range(40):
        at = chance.randrange(len(whole))
        read = reading(whole[:at] + chance.randbytes(2) + whole[at + 2 :])
        assert read.documents or read.complaints


def test_parquets_types(reading):
    columns = {
        "id": [Decimal(1), Decimal(2)],
        "title": [b"Ferry", b"Bakers"],
        "text": [float("nan"), None],
        "published_at": arrow.array([1773735300_000000001, None], arrow.timestamp("ns", "Europe/Oslo")),
        "date": [None, date(2026, 3, 18)],
        "source": [{"name": "Herald"}, None],
        "metadata": ['{"desk": 1}', None],
        "scraped": [[datetime(2026, 3, 19, tzinfo=UTC)], []],
    }
    read = reading(parquet(columns))
    assert (read.column("id"), read.column("title"), read.complaints) == (["1", "2"], ["Ferry", "Bakers"], "")
    assert read.dates == ["2026-03-17 08:15", "2026-03-18 00:00"]
    assert (read.column("source"), read.column("metadata")) == (["Herald", None], [{"desk": 1}, None])


def test_every_visible_sheet_with_a_header_is_read(reading):
    header = ["ID", "Headline", "Date", "Time"]
    sheets = {
        "Notes": [["Made in March"]],
        "March": [["Summary"], [], header, [1, 1984, (46098.5,)], [], [2, "Fog", (46099,), (0.25,)], [3, "A", "soon"]],
        "April": [header, [4, "Storm", "17/04/2026"]],
        "hidden draft": [header, [5, "Draft"]],
        "Empty": [],
    }
    read = reading(workbook(sheets))
    assert (read.column("id"), read.column("title")) == (["1", "2", "4"], ["1984", "Fog", "Storm"])
    assert read.dates == ["2026-03-17 12:00", "2026-03-18 06:00", "2026-04-17 00:00"]
    for complaint in ("news[March]:7: Date: 'soon'", "news[Notes]: skipped", "[hidden draft]: skipped: it is hidden"):
        assert complaint in read.complaints


@pytest.mark.parametrize(("content", "is_read"), [("><v>1</v></c>", False), ("/>", True)])
def test_a_stray_cell_in_the_far_corner_is_named_and_an_empty_one_is_harmless(reading, content, is_read):
    data, stray = io.BytesIO(), f'<row r="1048576"><c r="XFD1048576"{content}</row></sheetData>'.encode()
    with zipfile.ZipFile(CASES / "articles.xlsx") as sound, zipfile.ZipFile(data, "w") as copy:
        for name in sound.namelist():
            copy.writestr(name, sound.read(name).replace(b"</sheetData>", stray))
    read = reading(data.getvalue())
    assert (len(read.documents), "reaches to XFD1048576" in read.complaints) == ((3, False) if is_read else (0, True))


@pytest.mark.parametrize(("name", "module"), [("articles.parquet", "pyarrow"), ("articles.xlsx", "python_calamine")])
def test_a_missing_extra_is_named_with_its_command(reading, monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    assert "-m pip install -e '.[tables]'" in reading(CASES / name).complaints
