"""The example in docs/analyses.md, run as it is written, on the demo week."""

import re
from importlib.resources import files
from pathlib import Path

import pandas as pd
import pytest

PAGE = Path(__file__).parents[2] / "docs" / "analyses.md"


def test_a_dataframe_becomes_themes_over_time_and_new_articles_are_placed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (files("topicwire.sources") / "demo.jsonl").open() as demo:
        pd.read_json(demo, lines=True).to_csv("news.csv", index=False)
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)[1], names)
    over_time, news, (theme,) = names["over_time"], names["news"], names["themes"]
    assert over_time.shape == (news["published_at"].dt.date.nunique(), 8)
    assert over_time.sum(axis=1).tolist() == pytest.approx([1] * len(over_time), abs=1e-3)
    assert theme == names["analysis"].summary.topics[news["theme"][0]].label
    assert "ferry" in news["title"][0].lower()
