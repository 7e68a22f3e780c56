import json

import pytest

from tests.support.command import json_lines, run
from tests.support.news import invented_stream
from tests.support.weights import LONELY, weights_file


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


def test_detect_takes_its_granularity_from_the_weights(news, tmp_path):
    (weights := tmp_path / "weights.json").write_bytes(weights_file(-50, "broad"))
    answers = json_lines(run("detect", news, "--weights", weights, "--fallback", "none", check=True).stdout)
    assert {answer["is_new"] for answer in answers} == {True}
    refused = run("detect", news, "--weights", weights, "--granularity", "event")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert f"{weights}: these weights were tuned for the granularity broad" in refused.stderr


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
