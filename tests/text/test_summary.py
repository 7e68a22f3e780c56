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
        f"<figure><figcaption>A ferry runs aground off the town of Skarvik.</figcaption></figure><p>{LEAD}</p>",
        f"A ferry runs aground off the town of Skarvik. Photograph: Anna Lind\n{LEAD}",
        f"A ferry runs aground off the town of Skarvik. WIRE/Anna Lind\n{LEAD}",
        f"<p>The post <a>{HEADLINE}</a> appeared first on Coastal Post.</p><p>{LEAD}</p>",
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


@pytest.mark.parametrize(
    "footer",
    ["The post {} appeared first on Coastal Post.", "All are safe […] Der Beitrag {} erschien zuerst auf Kyst."],
)
def test_a_feeds_footer_is_no_summary_even_of_an_article_that_has_nothing_else(footer):
    assert quoted(footer.format(HEADLINE)) == []


def test_a_sentence_may_have_the_title_in_it():
    sentence = f"Official: {HEADLINE}, and two hundred people are taken ashore."
    assert quoted(sentence) == [sentence]


def test_an_opening_that_tells_what_other_outlets_open_with_is_no_detail():
    first = "Coastguards rescued passengers when a vessel hit rocks near Skarvik after its ferry crossing."
    second = "Passengers were rescued by coastguards from a ferry, a vessel that hit rocks by Skarvik."
    assert len(quoted(LEAD, LEAD, LEAD, first, second, outlets="abcde")) == 1


def test_a_summary_opens_in_the_language_of_its_headline():
    german = "Die Nordlys Express ist am Montag bei Skarvik im dichten Nebel auf Grund gelaufen."
    english = "Fog has put the Nordlys on the rocks near Skarvik."
    articles = [Text("Nordlys Express aground off Skarvik", english, "en", None, "a")]
    articles += [Text("Nordlys Express bei Skarvik auf Grund", german, "de", None, outlet) for outlet in "bcd"]
    assert summarize(articles[0].title, articles) == [(0, english)]


def test_a_notice_that_every_outlet_has_is_no_summary():
    assert quoted(*["This site uses cookies to analyse traffic and show adverts."] * 3, "") == []


def test_each_sentence_is_from_another_outlet_and_adds_something():
    tugs = "Two tugs from Karsund will try to pull the Skarvik ferry free at high tide."
    assert quoted(LEAD, LEAD.replace("Monday", "Monday morning"), tugs)[1:] == [tugs]
    assert len(quoted(LEAD, tugs, outlets="aa")) == 1


def test_sentences_end_as_their_script_ends_them():
    first = "一艘载有两百名乘客的渡轮周一在斯卡维克港外搁浅。"
    assert quoted(f"{first}请关注我们的账号。", headline="渡轮在斯卡维克港外搁浅", language="zh") == [first]


@pytest.mark.parametrize(
    ("language", "title", "first", "rest"),
    [
        (
            "de",
            "Stadtrat Velmora beschließt neue Hafenbrücke",
            "Der Stadtrat von Velmora hat die neue Hafenbrücke für ca. 40 Millionen Euro beschlossen.",
            "Baubeginn ist im Frühjahr.",
        ),
        (
            "en",
            "Skarvik ferry captain flees to Rome",
            "The captain of the Skarvik ferry has fled to Rome.",
            "Subscribe to our newsletter for daily updates.",
        ),
        (
            "th",
            "ไฟไหม้โกดังที่เมืองเวลโมรา",
            "เกิดเหตุไฟไหม้โกดังสินค้าที่เมืองเวลโมราเมื่อเช้าวันจันทร์",
            "เจ้าหน้าที่ดับเพลิงควบคุมเพลิงได้ภายในสองชั่วโมง",
        ),
    ],
)
def test_one_article_gives_its_first_sentence_whole(language, title, first, rest):
    assert quoted(f"{first} {rest}", headline=title, language=language) == [first]


def test_the_same_news_in_other_words_is_not_said_again():
    again = "Fog was blamed as a ferry went aground near Skarvik, officials confirmed."
    tugs = "Two tugs from Karsund will try to pull the Skarvik ferry free at high tide."
    assert len(quoted(LEAD, again)) == 1
    assert quoted(LEAD, LEAD, f"{again} {tugs}") == [LEAD, tugs]


@pytest.mark.parametrize(
    "text",
    [
        "However, tugs from Karsund cannot reach the Skarvik ferry before high tide.",
        "Last winter, he steered another Skarvik ferry into the harbour wall.",
        "Get cheap tickets for the next Skarvik ferry at the harbour office today.",
        "Send your pictures of the Skarvik ferry to the picture desk.",
        "“Stay calm. Tugs from Karsund will pull the Skarvik ferry free. Nobody is hurt.”",
    ],
)
def test_a_sentence_that_cannot_stand_alone_is_no_detail(text):
    assert quoted(LEAD, text) == [LEAD]
