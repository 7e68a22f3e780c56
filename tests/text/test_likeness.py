"""Invented pairs of the kinds that real streams have."""

import pytest

from topicwire import Document
from topicwire.text.likeness import is_same_article

FERRY = "Ferry runs aground off Skarvik"
STORY = (
    "A car ferry with 212 people on board ran aground off Skarvik in thick fog on Monday morning. Two tugs from "
    "Karsund will try to pull it free at high tide, and police are questioning the captain about a faulty radar."
)
OTHER_STORY = (
    "Bakers in Lindau stopped work on Tuesday over the price of flour, which has doubled since the harvest failed. "
    "Their guild wants the mills to publish their margins, and the mayor has offered to mediate next week."
)
COOKIES = "We use cookies to measure traffic and to show personal advertising. Accept them, or change your settings."
RESULTS = "Shr {} cts vs {} cts\n Net {} mln vs 3.1 mln\n Revs 88.0 mln vs 71.2 mln\n Avg shrs 9.1 mln\n Reuter"
DIVIDEND = "Qtly div 35 cts vs 35 cts prior\n Payable March 31\n Record March nine\n Reuter"
LIVE = "https://courier.example/live"

ONE_ARTICLE = {
    "a flash and its story": ((f"FLASH: {FERRY}",), ("Tugs race to stranded ship", STORY)),
    "a flash with a sentence": (
        (FERRY, "Coastguards confirmed reports of a grounding shortly after dawn, a spokeswoman said. More follows."),
        ("Tugs race to stranded ship", STORY),
    ),
    "a corrected number": (("Three dead in Tarrow tunnel fire",), ("Two dead in Tarrow tunnel fire",)),
    "a misspelling": (("Ferry runs aground off Skarvk",), (FERRY,)),
    "a better word": (("Fire closes the Tarrow tunnel",), ("Blaze closes the Tarrow tunnel",)),
    "a rewritten headline": ((FERRY,), ("Skarvik ferry refloated after six hours",)),
    "a new headline over the text": ((FERRY, STORY), ("A long wait at sea", STORY)),
    "a corrected name": ((FERRY, STORY), (FERRY.replace("Skarvik", "Nesvoll"), STORY.replace("Skarvik", "Nesvoll"))),
    "a name over a short text": (("Oddbjorn rescued", "He is well."), ("Halvorsen rescued", "He is well.")),
    "a text alone": ((FERRY, STORY), ("", f"{STORY} Nobody is hurt.")),
    "a live page": ((FERRY, STORY, LIVE), ("Bakers strike in Lindau", OTHER_STORY, LIVE)),
    "Chinese": (("青川县发生地震 三人受伤",), ("青川县地震已致五人受伤 救援正在进行",)),
    "Korean": (("여수 앞바다서 여객선 좌초",), ("여수 앞바다 여객선 좌초, 승객 전원 구조",)),
}
TWO_ARTICLES = {
    "headlines": ((FERRY,), ("Bakers strike in Lindau",)),
    "stories": ((FERRY, STORY), ("Bakers strike in Lindau", OTHER_STORY)),
    "one cookie notice": ((FERRY, COOKIES), ("Bakers strike in Lindau", COOKIES)),
    "one front page": ((FERRY, "", "https://courier.example/"), ("Bakers strike", "", "https://courier.example/")),
    "results": (
        ("NORDLYS LINE INC <NRDL> 4TH QTR NET", RESULTS.format(12, 10, 4.2)),
        ("TARROW MILLS INC <TRWM> 4TH QTR NET", RESULTS.format(31, 27, 9.9)),
    ),
    "equal dividends": (
        ("NORDLYS CORP <NRDL> SETS DIVIDEND", DIVIDEND),
        ("TARROW CORP <TRWM> SETS DIVIDEND", DIVIDEND),
    ),
    "another town": (("Mayor of Skarvik resigns",), ("Mayor of Lindau resigns",)),
    "two outlets on one event": ((FERRY, "", LIVE), ("Skarvik ferry is stuck", "", "https://herald.example/7")),
    "no words": ((FERRY,), ("?!",)),
    "Chinese": (("青川县发生地震 三人受伤_海岸日报网",), ("面包师因面粉涨价举行罢工_海岸日报网",)),
    "Korean": (("여수 앞바다서 여객선 좌초",), ("밀가루 가격 급등에 제빵사 파업",)),
}


def document(title, text="", url=None):
    return Document(id="1", title=title, text=text, url=url)


@pytest.mark.parametrize("kind", ONE_ARTICLE)
def test_versions_of_one_article(kind):
    old, new = (document(*fields) for fields in ONE_ARTICLE[kind])
    assert is_same_article(old, new) and is_same_article(new, old)


@pytest.mark.parametrize("kind", TWO_ARTICLES)
def test_different_articles(kind):
    assert not is_same_article(*(document(*fields) for fields in TWO_ARTICLES[kind]))


def test_a_flash_that_says_nothing_becomes_any_story_but_replaces_none():
    flash, story = document("Breaking news", "More to follow."), document(FERRY, STORY)
    assert is_same_article(flash, story) and not is_same_article(story, flash)
