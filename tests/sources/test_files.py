import gzip
import json
from zoneinfo import ZoneInfo

import pytest

from topicwire.sources.files.reader import DocumentReader


def line(name, day=1):
    return json.dumps({"id": name, "title": "Ferry", "published_at": f"2026-03-0{day}"}).encode() + b"\n"


A, B = line("a"), line("b")


@pytest.fixture
def read(tmp_path):
    def contents(*files, **limits):
        paths, rejections = [tmp_path / str(number) for number in range(len(files))], []
        for path, data in zip(paths, files, strict=True):
            path.write_bytes(data)
        documents = DocumentReader(ZoneInfo("UTC"), rejections.append, **limits).read_files(paths)
        return "".join(document.id for document in documents), {bad.line: bad.cause for bad in rejections}

    return contents


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(gzip.compress(A) + gzip.compress(B), id="gzip"),
        pytest.param((A + B).replace(b"\n", b"\r\n"), id="CRLF"),
        pytest.param(b"\xef\xbb\xbf" + A + b"\xef\xbb\xbf" + B, id="byte-order marks"),
        pytest.param(b"\n" + A + b" \n\n" + B.strip(), id="empty lines"),
    ],
)
def test_ways_to_save_one_file(read, data):
    assert read(data) == ("ab", {})


def test_files_are_merged_in_time_order_whichever_way_each_runs(read):
    newest_first = line("f", 5) + line("c", 2) + line("b", 2)
    assert read(newest_first, line("a", 1) + line("d", 3) + line("e", 4)) == ("abcdef", {})


def test_bad_lines_are_numbered_as_in_an_editor(read):
    ids, causes = read(b"My export\n\n" + A + b'{"title": \n' + B)
    assert (ids, list(causes)) == ("ab", [1, 4])


@pytest.mark.parametrize("excess", [1, 2, 3, len(A) + 3, 10_000])
def test_a_long_line_is_refused_and_the_next_is_read(read, excess):
    limit = len(A.strip())
    assert read(A + line("x" * (1 + excess)) + B, max_document_bytes=limit) == (
        "ab",
        {2: f"over the limit of {limit} bytes a document"},
    )


def test_a_cut_gzip_file_gives_what_it_has(read):
    ids, causes = read(gzip.compress(A) + gzip.compress(B)[:20])
    assert ids == "a"
    assert "cut short" in causes[2]
