import csv
import json
from html.parser import HTMLParser

import numpy as np
import pytest
from typer.testing import CliRunner

from tests.support.command import json_lines, run
from tests.support.planted import THEMES, planted
from topicwire import Analysis, Document
from topicwire.cli.main import app
from topicwire.reports.theme_map import places_of

MARKUP = '<img src=x onerror="alert(1)'


@pytest.fixture
def news(tmp_path):
    path = tmp_path / "<i>news.jsonl"
    documents = [*planted(80), Document(title=f"1 &lt; 2 {MARKUP.replace('<', '&lt;')}", text=" ".join(THEMES[0] * 20))]
    path.write_text("\n".join(document.model_dump_json() for document in documents))
    return path


def test_a_run_writes_json_a_report_mixtures_and_the_whole_result(news, tmp_path):
    report, mixtures, saved = tmp_path / "r.html", tmp_path / "m.jsonl", tmp_path / "saved"
    outputs = ["--report", report, "--mixtures", mixtures, "--top", 1, "--save", saved]
    done = run("analyze", news, "--model", "lynda", "--topics", 4, "--iterations", 50, *outputs)
    assert (done.returncode, done.stderr.splitlines()[1:]) == (
        0,
        ["warning: undated documents, which are in no trend: 1"],
    )
    result = json.loads(done.stdout)
    assert result["iterations"] == 50 and result["tokens"] > 80 * 30
    assert sorted(sorted(topic["words"][:12]) for topic in result["topics"]) == sorted(map(sorted, THEMES))
    assert [len(line["topics"]) for line in json_lines(mixtures.read_text())] == [1] * 81
    assert Analysis.from_bytes(saved.read_bytes()).summary.tokens == result["tokens"]

    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed(report.read_text())
    assert tags.count("svg") == 4 + 2 and tags.count("a") == 2 * 4 and not {"img", "script", "i", "link"} & set(tags)
    assert f"1 < 2 {MARKUP}" in texts and "Themes of <i>news.jsonl" in texts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_stop_words_come_from_a_file_and_tables_go_to_a_folder(news, tmp_path, encoding):
    stop_words, folder = tmp_path / "stop.txt", tmp_path / "tables"
    stop_words.write_text(
        f"{THEMES[0][0].upper()}\r\n# {THEMES[0][1]}\r\n\r\n{THEMES[1][0]}, {THEMES[2][0]} ", encoding
    )
    options = ["--stop-words", stop_words, "--min-documents", 2, "--csv", folder, "--model", "spk"]
    assert CliRunner().invoke(app, ["analyze", str(news), *map(str, options)]).exit_code == 0
    words = {row["word"] for row in csv.DictReader((folder / "words.csv").read_text("utf-8-sig").splitlines())}
    assert {word for theme in THEMES for word in theme} - words == {theme[0] for theme in THEMES[:3]}


def test_the_choice_of_a_number_of_topics_is_explained(news, tmp_path):
    report = tmp_path / "r.html"
    done = CliRunner().invoke(
        app, ["analyze", str(news), "--topics", "auto", "--model", "spk", "--report", str(report)]
    )
    (line,) = (line for line in done.stderr.splitlines() if "chosen: the fewest within 3%" in line)
    assert int(line.split()[0]) == len(json.loads(done.stdout)["topics"]) == 4
    assert "chosen: the fewest" in report.read_text()


def test_the_map_puts_topics_with_the_same_words_together():
    places = places_of(np.array([[0.5, 0.4, 0.1, 0, 0], [0, 0, 0, 1, 0], [0.4, 0.5, 0.1, 0, 0], [0, 0, 0, 0, 1]]))
    distances = np.linalg.norm(places - places[0], axis=1)
    assert distances[2] < 0.05 < 0.5 < min(distances[1], distances[3])
    assert places_of(np.ones((1, 1))).tolist() == [[0.5, 0.5]]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--topics", "0"], 2, "topics: expected a whole number from 1 to 1000, or auto"),
        (["--topics", "many"], 2, "topics: expected a whole number"),
        (["--stop-words", "missing.txt"], 2, "missing.txt: No such file"),
        (["--max-share", "50"], 2, "max_share: Input should be less than or equal to 1"),
        (["--min-documents", "500"], 1, "min_documents leaves no word"),
        (["--csv", "<i>news.jsonl"], 2, "is not a folder"),
        (["--topics", "99"], 1, "more topics (99) than documents with words (81)"),
        (["--since", "2030-01-01"], 1, "no documents in the period"),
        (["--since", "2024"], 2, "--since: expected a date"),
        (["--since", "2024-02-01", "--until", "2024-01-01"], 2, "since must be before until"),
        (["--alpha", "nan"], 2, "alpha: Input should be a finite number"),
        (["--timezone", "Oslo"], 2, "timezone: not an IANA time zone"),
        (["--report", "missing/r.html"], 2, "no such folder"),
        (["--save", "<i>news.jsonl"], 2, "would overwrite"),
    ],
)
def test_a_mistake_is_named(news, monkeypatch, arguments, status, cause):
    monkeypatch.chdir(news.parent)
    done = CliRunner().invoke(app, ["analyze", str(news), *arguments])
    assert (done.exit_code, done.stdout) == (status, "")
    assert cause in done.stderr


def test_tables_do_not_overwrite_a_file_of_the_folder_that_is_read(tmp_path):
    (own := tmp_path / "documents.csv").write_text("id,title\n1,Ferry aground\n")
    done = CliRunner().invoke(app, ["analyze", str(tmp_path), "--csv", str(tmp_path)])
    assert (done.exit_code, own.read_text()) == (2, "id,title\n1,Ferry aground\n")
    assert "would be overwritten" in done.stderr


def test_evaluate_scores_analyses_over_seeds(tmp_path):
    path = tmp_path / "news.jsonl"
    records = [item.model_dump(mode="json") | {"labels": [int(item.id) % 4]} for item in planted(80)]
    path.write_text("\n".join(map(json.dumps, records)))
    command = ["evaluate", str(path), "--analysis", "spk,lda", "--topics", "4", "--iterations", "40", "--seeds", "2"]
    result = json.loads(CliRunner().invoke(app, command).stdout)
    assert [analysis["model"] for analysis in result["analyses"]] == ["spk", "lda"]
    for analysis in result["analyses"]:
        assert analysis["ami"]["mean"] == analysis["ari"]["mean"] == 1
        assert list(analysis["pairwise"]) == list("123456")
        assert analysis["pairwise"]["1"] == {"mean": pytest.approx(1), "sd": pytest.approx(0)}
        assert analysis["pairwise_by_chance"]["1"]["mean"] < 0.7
        assert analysis["links"]["min_cost"]["mean"] < 1
    assert result["tfidf_links"]["min_cost"] < 1
    for extra, cause in [(["--model", "dpm"], "--model is for online"), (["--topics", "99"], "more topics")]:
        refused = CliRunner().invoke(app, command + extra)
        assert refused.exit_code and cause in refused.stderr
    assert "need --analysis" in CliRunner().invoke(app, ["evaluate", str(path), "--topics", "4"]).stderr
