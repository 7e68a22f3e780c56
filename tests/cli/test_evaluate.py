import json
import os
import pty
from statistics import NormalDist
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from tests.support.command import json_lines, start
from tests.support.news import invented_stream
from topicwire.cli.main import app
from topicwire.evaluation.scores import bcubed_f1, first_stories, min_cost

STREAM = invented_stream(days=4)
TRUTH = [document.metadata for document in STREAM]


@pytest.fixture
def write(tmp_path):
    def write_file(fields=lambda story: {"labels": [f"story {story}", "other"]}, name="news.jsonl"):
        records = (item.model_dump(mode="json") | fields(item.metadata) for item in STREAM)
        (tmp_path / name).write_text("\n".join(map(json.dumps, records)))
        return tmp_path / name

    return write_file


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def figures(*arguments):
    result = invoke("evaluate", *arguments)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_it_scores_what_detect_answers(write):
    options = [write(), "--model", "spk", "--threshold", 0.45]
    answers = json_lines(invoke("detect", "--final", *options).stdout)
    report = figures("--no-suggest", *options)
    (spk,) = report["models"]
    assert (report["documents"], report["stories"], spk["suggested"]) == (len(STREAM), 16, None)
    assert spk["online_f1"] == bcubed_f1(TRUTH, [answer["topic_id"] for answer in answers]) < 1
    assert spk["final_f1"] == bcubed_f1(TRUTH, [answer["current_topic_id"] for answer in answers])
    assert spk["min_cost"] == min_cost(first_stories(TRUTH), [answer["novelty"] for answer in answers])


def test_storylines_are_scored_if_the_file_names_them(write):
    assert "storyline_f1" not in figures("--no-suggest", write())["models"][0]
    news = write(lambda story: {"label": story, "storyline": f"affair {story // 2}" if story < 4 else None})
    truth = [f"affair {story // 2}" if story < 4 else story for story in TRUTH]
    answers = json_lines(invoke("detect", "--final", news).stdout)
    (card,) = figures("--no-suggest", news)["models"]
    assert card["storyline_f1"] == bcubed_f1(truth, [answer["current_storyline_id"] for answer in answers])
    (lump,) = figures("--no-suggest", news, "--model", "single-link", "--threshold", 1)["models"]
    assert (lump["topics"], lump["lumps"]) == (1, 1)
    assert lump["strangers"] == pytest.approx(1 - max(map(truth.count, truth)) / len(truth))


def test_the_suggested_threshold_gives_what_it_promises(write):
    options = [write(), "--model", "single-link", "--threshold"]
    (poor,) = figures(*options, 0.4)["models"]
    (better,) = figures(*options, poor["suggested"]["threshold"], "--no-suggest")["models"]
    assert better["final_f1"] == poor["suggested"]["final_f1"] > poor["final_f1"] + 0.1


@pytest.mark.parametrize(
    ("fields", "options"),
    [
        (lambda story: {"label": story}, []),
        (lambda story: {"labels": [], "label": f" {story}\t"}, []),
        (lambda story: {"label": "x", "event": float(story)}, ["--label-field", "event"]),
        (lambda story: {"metadata": {"event": story}}, ["--label-field", "metadata.event"]),
    ],
)
def test_labels_as_people_write_them(write, fields, options):
    report = figures(write(fields), "--no-suggest", *options)
    assert (report["labelled"], report["stories"]) == (len(STREAM), 16)


def test_it_takes_the_options_of_the_shared_reader(tmp_path):
    rows = "Overskrift;Dato;Label\nFerje på grunn;02/03/2026;a\nFerje på grunn ved Skarvik;03/03/2026;a\n"
    (tmp_path / "news.csv").write_text(rows, encoding="windows-1252")
    options = ["--title-field", "Overskrift", "--date-field", "Dato", "--day-first", "--encoding", "windows-1252"]
    assert figures(tmp_path / "news.csv", "--no-suggest", *options)["labelled"] == 2


def test_a_partly_labelled_file_is_scored_with_a_warning(write):
    result = invoke("evaluate", write(lambda story: {"label": {0: "Ferry", 1: "ferry"}.get(story)}), "--no-suggest")
    assert json.loads(result.stdout)["labelled"] == TRUTH.count(0) + TRUTH.count(1)
    assert "without a label" in result.stderr
    assert "differ only in case" in result.stderr


@pytest.mark.parametrize(
    ("fields", "options", "message"),
    [
        (lambda story: {}, [], "no document has a story in labels or label"),
        (lambda story: {"label": story or {"a": 1}}, ["--no-suggest"], "label: expected a string or a number"),
        (lambda story: {"label": story, "id": "same"}, ["--no-suggest"], "came before with another label"),
        (lambda story: {}, ["--model", "dmp"], "model: Input should be 'dpm'"),
        (lambda story: {}, ["--plot", "det.png"], "ends in .svg or .html"),
        (lambda story: {}, ["--plot", "nowhere/det.svg"], "nowhere: no such folder"),
    ],
)
def test_a_fault_is_named(write, fields, options, message):
    result = invoke("evaluate", write(fields), *options)
    assert result.exit_code
    assert message in result.stderr


def test_the_plot_has_a_curve_for_each_model_on_normal_deviate_axes(write, tmp_path):
    report = figures(write(), "--model", "dpm,spk", "--model", "vmf", "--no-suggest", "--plot", tmp_path / "det.svg")
    svg = ElementTree.parse(tmp_path / "det.svg")
    assert [model["model"] for model in report["models"]] == ["dpm", "spk", "vmf"]
    assert len(svg.findall(".//{*}polyline")) == 3
    x = {text.text: float(text.get("x", 0)) for text in svg.findall("{*}text[@text-anchor='middle']")}
    deviate = NormalDist().inv_cdf
    expected = (deviate(0.2) - deviate(0.02)) / (deviate(0.9) - deviate(0.2))
    assert (x["20"] - x["2"]) / (x["90"] - x["20"]) == pytest.approx(expected, abs=0.01)


def test_a_files_name_stays_text_in_the_page(write, tmp_path):
    figures(write(name="<b>.jsonl"), "--no-suggest", "--plot", tmp_path / "det.html")
    assert "<h1>&lt;b&gt;.jsonl</h1>" in (tmp_path / "det.html").read_text()


def test_a_terminal_gets_a_table(write):
    screen, terminal = pty.openpty()
    with start("evaluate", write(), "--model", "spk,incre-mean", "--no-suggest", stdout=terminal) as process:
        assert process.wait(180) == 0
    lines = os.read(screen, 4096).decode().splitlines()
    os.close(screen)
    os.close(terminal)
    assert lines[2].split() == ["spk", "incre-mean"]
    assert lines[4].startswith("F1, online")
