import gzip
import json
import os
import pty
import signal
from contextlib import suppress
from datetime import UTC
from importlib.resources import files
from subprocess import PIPE

import pytest
from typer.testing import CliRunner

from tests.support.command import json_lines, run, start
from tests.support.news import invented_stream
from topicwire import Document, StreamSettings
from topicwire.cli.detection_run import DetectionRun
from topicwire.cli.main import app
from topicwire.cli.output.answers import write_table

DEMO = files("topicwire.sources") / "demo.jsonl"
DEMO_FIELDS = "title from 'title', text from 'text', date from 'published_at', source from 'source'"
FERRY = '{"id": "a", "title": "Ferry runs aground off Skarvik"}\n'
BAKERS = '{"id": "b", "title": "Bakers strike in Lindau"}\n'


@pytest.fixture
def detect(tmp_path):
    def on_lines(lines, *options):
        (tmp_path / "news.jsonl").write_text("".join(lines))
        return CliRunner().invoke(app, ["detect", str(tmp_path / "news.jsonl"), *options])

    return on_lines


@pytest.fixture(scope="module")
def lines():
    return [document.model_dump_json() + "\n" for document in invented_stream()]


def test_the_demo_week_falls_into_its_stories(tmp_path):
    (tmp_path / "demo.gz").write_bytes(gzip.compress(DEMO.read_bytes()))
    result = run("detect", "--final", "demo.gz", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, f"demo.gz: {DEMO_FIELDS}\n")
    records, topics = json_lines(DEMO.read_text()), [one["current_topic_id"] for one in json_lines(result.stdout)]
    events, storylines = [record["labels"][0] for record in records], [record["storyline"] for record in records]
    # Hardly any event is cut in two, and hardly any topic mixes two storylines.
    assert len(set(zip(events, topics, strict=True))) <= len(set(events)) + 3
    assert len(set(zip(storylines, topics, strict=True))) <= len(set(topics)) + 1


def test_the_first_half_gets_the_same_answers_alone(detect, lines):
    half = len(lines) // 2
    assert detect(lines[:half]).stdout.splitlines() == detect(lines).stdout.splitlines()[:half] != []


def test_a_newest_first_file_gets_the_same_answers(detect, lines):
    assert detect(lines[::-1]).stdout == detect(lines).stdout != ""


def test_undated_rows_in_front_do_not_stop_an_archives_clock(detect, lines):
    undated = [json.dumps({"title": title}) + "\n" for title in ("Ferry aground", "Bakers strike", "Bridge shut")]
    answers = json_lines(detect(undated + lines).stdout)
    assert [warning["code"] for answer in answers for warning in answer["warnings"]] == ["date_borrowed"] * 3


def test_daily_files_keep_their_rows_order_when_the_newest_is_named_first(tmp_path):
    for day in (2, 3):
        (tmp_path / f"{day}.csv").write_text(
            f"id,title,date\n{day}a,Ferry,2026-03-0{day}\n{day}b,Tugs,2026-03-0{day}\n"
        )
    result = CliRunner().invoke(app, ["detect", str(tmp_path / "3.csv"), str(tmp_path / "2.csv")])
    assert [answer["id"] for answer in json_lines(result.stdout)] == ["2a", "2b", "3a", "3b"]


def test_a_bad_line_is_named_and_the_rest_go_through(detect):
    result = detect([FERRY, '{"title": "Storm", "published_at": "soon"}\n', BAKERS])
    assert result.exit_code == 1
    assert "news.jsonl:2: published_at: 'soon' is not" in result.stderr
    assert [answer["id"] for answer in json_lines(result.stdout)] == ["a", "b"]


def test_a_repeated_id_is_answered_once(detect):
    result = detect([FERRY, BAKERS, FERRY])
    assert (result.exit_code, result.stderr.splitlines()[1:]) == (0, ["warning: skipped a repeat of the id 'a'"])
    assert [answer["id"] for answer in json_lines(result.stdout)] == ["a", "b"]


@pytest.mark.parametrize(
    "command", [["detect"], ["evaluate", "--no-suggest", "--label-field", "metadata"], ["analyze"]]
)
def test_another_article_under_a_known_id_fails_the_command(tmp_path, command):
    documents = invented_stream(days=2)
    documents.append(documents[0].model_copy(update={"title": "Bakers strike in Lindau", "text": "Ovens are cold."}))
    (tmp_path / "news.jsonl").write_text("\n".join(document.model_dump_json() for document in documents))
    result = CliRunner().invoke(app, [*command, str(tmp_path / "news.jsonl")])
    assert (result.exit_code, result.stderr.splitlines()[-1].endswith("records skipped: 1")) == (1, True)
    assert "0-0: skipped, since a different article already has this id" in result.stderr


@pytest.mark.parametrize(("live", "answered"), [(True, "abcdefa"), (False, "abcdef")])
def test_only_a_pipe_forgets_its_oldest_ids(monkeypatch, live, answered):
    monkeypatch.setattr("topicwire.cli.repeated_ids._REMEMBERED_IDS", 2)
    answers = DetectionRun(StreamSettings(), live=live).answers(Document(id=id, title="Ferry") for id in "abcadefa")
    assert "".join(answer.assignment.id for answer in answers) == answered


def test_a_new_version_has_the_same_effect_in_a_file_as_in_a_pipe():
    def answers(live, text):
        first = Document(id="1", title="Ferry aground off Skarvik", published_at="2026-03-02T08:00Z")
        later = Document(id="2", title="Tugs from Nordhavn tow the Solvang", published_at="2026-03-02T09:00Z")
        documents = [first, first.model_copy(update={"text": text}), later]
        return [answer.assignment for answer in DetectionRun(StreamSettings(), live=live).answers(documents)]

    text = "Tugs from Nordhavn will tow the ferry Solvang."
    assert answers(False, text) == answers(True, text) != answers(False, "")


def test_a_document_without_words_has_no_topic(detect):
    (answer,) = json_lines(detect(['{"title": "!!! 🎉"}'], "--final").stdout)
    assert (answer["topic_id"], answer["current_topic_id"], answer["warnings"][0]["code"]) == (None, None, "no_words")


def test_options_reach_the_detector(detect, lines):
    answers = json_lines(detect(lines, "--model", "vmf", "--threshold", "0").stdout)
    assert {answer["model"] for answer in answers} == {"vmf"}
    assert all(answer["is_new"] for answer in answers if answer["novelty"] > 0 and not answer["duplicate_of"])
    assert "current_topic_id" not in answers[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--timezone", "Mars/Base"], "timezone: not an IANA time zone"),
        (["--threshold", "2"], "threshold: Input should be less than or equal to 1"),
        (["missing.jsonl"], "missing.jsonl: No such file"),
        (["-"], "cannot be combined with files"),
    ],
)
def test_bad_usage_is_explained_before_any_answer(detect, options, message):
    result = detect([FERRY], *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_standard_input_is_answered_as_it_comes_and_ctrl_c_is_quiet():
    with start("detect", "-", stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True) as process:
        print(FERRY, file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["is_new"]
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read().splitlines()[1:]) == (130, [])


def test_a_closed_pipe_is_quiet():
    with start("detect", DEMO, stdout=PIPE, stderr=PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read().decode(), process.wait(30)) == (f"{DEMO}: {DEMO_FIELDS}\n", 1)


def test_a_terminal_gets_a_progress_bar_and_a_table_with_inert_text(tmp_path):
    (tmp_path / "news").write_text(json.dumps({"title": "Ferry \x1b]0;x\x07 \x9b[b]aground"}))
    screen, terminal = pty.openpty()
    environment = os.environ | {"COLUMNS": "120", "TERM": "xterm"}
    shown = b""
    with start("detect", tmp_path / "news", stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        with os.fdopen(screen, "rb", 0) as output, suppress(OSError):  # Linux ends a terminal's output with EIO
            while chunk := output.read(4096):
                shown += chunk
    progress, table = shown.decode().split("Published")
    assert "Finding topics" in progress
    assert "Ferry  ]0;x   [b]aground" in table
    assert not {"\x1b", "\x07", "\x9b"} & set(table)


def test_the_table_numbers_topics_within_their_storylines(capsys):
    (first,) = DetectionRun(StreamSettings(), live=False).answers([Document(title="Ferry aground")])
    homes = [("a", "a"), ("b", "b"), ("c", "a"), ("a", "a"), (None, None)]
    write_table((first._replace(current_topic_id=topic, current_storyline_id=home) for topic, home in homes), UTC)
    table, summary = capsys.readouterr()
    assert [row.split()[0] for row in table.splitlines()[1:]] == ["1.1", "2.1", "1.2", "1.1", "-"]
    assert summary == "Documents: 5. Topics: 3. Storylines: 2.\n"


def test_detect_loads_nothing_of_the_server():
    imports = run("detect", DEMO, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert loaded & {"numpy", "fastapi", "redis", "rich", "pydantic_settings"} == {"numpy"}
