"""Which sentences a summary may quote."""

import pytest

from topicwire.text.summary import Text, summarize

HEADLINE = "Ferry runs aground off Skarvik"
LEAD = "A car ferry ran aground off Skarvik in thick fog on Monday."


def quoted(*texts, outlets="abcd", headline=HEADLINE, language="en"):
    articles = [Text(headline, text, language, None, outlet) for text, outlet in zip(texts, outlets, strict=False)]
    return [sentence for _, sentence in summarize(headline, articles)]


@pytest.mark.parametrize(
    "text",
    [
        f"Subscribe today to get unlimited access to award-winning journalism.\n{LEAD}",
        f"{HEADLINE}.\nBy Anna Lind\n{LEAD}",
        f"The ferry aground off Skarvik, seen from the shore. (Lind/Coast Photo)\n{LEAD}",
        f"SKARVIK, March 2 (Wire) - {LEAD}",
        f"SKARVIK — {LEAD}",
        f"(Wire) {LEAD}",
        f"- {LEAD}",
        f"<nav>Ferry news from Skarvik harbour and the islands.</nav><p>{LEAD}</p>",
        "A car ferry ran aground off\nSkarvik in thick fog on Monday.\n    All are safe.",
        f"Why did the big car ferry run aground off Skarvik? {LEAD}",
        f"{LEAD} The ferry aground off Skarvik is owned by a firm that…",
    ],
)
def test_only_the_articles_own_whole_sentence_is_quoted(text):
    assert quoted(text) == [LEAD]


def test_a_notice_that_every_outlet_has_is_no_summary():
    assert quoted(*["This site uses cookies to analyse traffic and show adverts."] * 3, "") == []


def test_each_sentence_is_from_another_outlet_and_adds_something():
    tugs = "Two tugs from Karsund will try to pull the Skarvik ferry free at high tide."
    assert quoted(LEAD, LEAD.replace("Monday", "Monday morning"), tugs)[1:] == [tugs]
    assert len(quoted(LEAD, tugs, outlets="aa")) == 1


def test_sentences_end_as_their_script_ends_them():
    first = "一艘载有两百名乘客的渡轮周一在斯卡维克港外搁浅。"
    assert quoted(f"{first}请关注我们的账号。", headline="渡轮在斯卡维克港外搁浅", language="zh") == [first]
