import json

import pytest

from tests.support.command import json_lines, run
from tests.support.meanings import story_of, translated_records
from tests.support.news import invented_stream
from tests.support.weights import LONELY, meaning_file, old_weights_file, weights_file


def write_news(path, documents):
    path.write_text(
        "".join(json.dumps(one.model_dump(mode="json") | {"label": one.metadata}) + "\n" for one in documents)
    )
    return path


@pytest.fixture
def news(tmp_path):
    return write_news(tmp_path / "news.jsonl", invented_stream(0, days=6))


def test_tuned_weights_serve_evaluate_and_stay_when_tuned_again(news, tmp_path):
    (weights := tmp_path / "weights.json").write_bytes(weights_file(-14))
    report = json.loads(run("tune", news, "--weights", weights, "--output", weights, check=True).stdout)
    assert report["is_improved"]
    assert report["gain"] > 0.1

    scored = json.loads(run("evaluate", news, "--weights", weights, "--no-suggest", "--model", "dpm,spk").stdout)
    assert scored["models"][0]["final_f1"] > report["before"]["final_f1"] + 0.1

    again = run("tune", news, "--weights", weights, "--output", tmp_path / "again.json", check=True)
    assert not json.loads(again.stdout)["is_improved"]
    assert "Wrote the old weights" in again.stderr
    assert (tmp_path / "again.json").read_bytes() == weights.read_bytes()


def test_with_an_encoder_the_weights_of_meaning_are_fitted_and_those_of_words_stay(tmp_path):
    records = (json.dumps(record | {"label": story_of(record["id"])}) for record in translated_records(30))
    (news := tmp_path / "news.jsonl").write_text("\n".join(records))
    (weights := tmp_path / "weights.json").write_bytes(meaning_file(-9))
    options = ("--encoder", "given", "--weights", weights)
    before = json.loads(weights.read_text())["documents"]
    assert json.loads(run("tune", news, *options, "--output", weights, check=True).stdout)["gain"] > 0.2
    changed = {name for name, weight in json.loads(weights.read_text())["documents"].items() if weight != before[name]}
    assert {name.partition(":")[0] for name in changed} == {"meaning"}
    assert json.loads(run("evaluate", news, *options, "--no-suggest").stdout)["models"][0]["final_f1"] > 0.9


def test_detect_uses_weights_unless_they_were_for_broad_topics(news, tmp_path):
    (weights := tmp_path / "weights.json").write_bytes(weights_file(-50))
    answers = json_lines(run("detect", news, "--weights", weights, "--fallback", "none", check=True).stdout)
    assert {answer["is_new"] for answer in answers} == {True}
    weights.write_bytes(old_weights_file(-50, "broad"))
    refused = run("detect", news, "--weights", weights)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert f"{weights}: these weights were tuned for broad topics" in refused.stderr


def test_too_few_examples_leave_an_earlier_file_as_it_was(tmp_path):
    (weights := tmp_path / "weights.json").write_bytes(LONELY)
    result = run("tune", write_news(tmp_path / "few.jsonl", invented_stream(0)[:8]), "--output", weights)
    assert (result.returncode, weights.read_bytes()) == (1, LONELY)
    assert "too few examples" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tune", "--output", "news.jsonl"], "is an input file"),
        (["tune", "--output", "nowhere/weights.json"], "no such folder"),
        (["detect", "--weights", "missing.json"], "missing.json: No such file"),
    ],
)
def test_bad_paths(news, arguments, message):
    result = run(*arguments, news, cwd=news.parent)
    assert result.returncode == 2
    assert message in result.stderr
