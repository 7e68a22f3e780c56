"""Which documents are about a query, and which only mention it."""

import pytest

from tests.support.queries import stored
from topicwire.search.matcher import Matcher
from topicwire.search.query import parse_query

PROSE = "The harbour was quiet for most of the day, and the boats lay still. " * 15
DOCUMENTS = {
    "titled": stored("Nordlys sells a ship", f"{PROSE}A strike looms at Kystbank."),
    "led": stored("A ship is sold", f"The owner, Nordlys, agreed. {PROSE}Nordlys gave no price.", source="Wire"),
    "repeated": stored("A ship is sold", PROSE + "Then Nordlys spoke. " * 5),
    "passing": stored("Kystbank strike ends", f"{PROSE}It also lends to Nordlys.", source="Wire"),
    "untitled": stored("", "So the owner of the two old ships that lie in the harbour is Nordlys now"),
    "medium": stored("A singer retires", f"She wrote on Nordlys today. {PROSE}" + "Fans replied on Nordlys. " * 5),
    "buttons": stored("A singer retires", "Share Nordlys\n" * 2 + PROSE + "\nRead more: Nordlys sells a ship" * 5),
    "surname": stored("Berg resigns", f"Anna Berg left today. {PROSE}"),
    "namesake": stored("Bank opens late", f"{PROSE}The Bank of England was not asked."),
    "chinese": stored(
        "港口今天很安静",
        "诺德公司出售了一艘船。" + "今天没有别的事情发生。" * 9 + "诺德没有说价格，海岸银行也没有。",
        "zh",
    ),
}
ABOUT_NORDLYS = "titled led repeated untitled"


@pytest.mark.parametrize(
    ("query", "about", "passing"),
    [
        ("Nordlys", ABOUT_NORDLYS, "passing medium buttons"),
        ("nordl*", ABOUT_NORDLYS, "passing medium buttons"),
        ("Nordlys strike", "titled", "passing"),
        ("Nordlys (strike OR lockout)", "titled", "passing"),
        ("Nordlys AND Kystbank", "titled passing", ""),
        ("Kystbank OR Berg", "passing surname", "titled"),
        ("(Kystbank -ends) OR Nordlys NEAR/1 lends", "", "titled passing"),
        ("strike", "passing", "titled"),
        ("strike OR source:wire", "led passing", "titled"),
        ("Nordlys source:wire", "led", "passing"),
        ("source:wire -zebra", "led passing", ""),
        ('"Anna Berg"', "surname", ""),
        ('"Bank of England"', "", "namesake"),
        ("诺德", "chinese", ""),
        ("银行", "", "chinese"),
    ],
)
def test_a_document_is_about_a_query_or_mentions_it_in_passing(query, about, passing):
    matcher = Matcher(parse_query(query))
    found = {id: matcher.matches(one, "about") for id, one in DOCUMENTS.items() if matcher.matches(one)}
    assert found == dict.fromkeys(about.split(), True) | dict.fromkeys(passing.split(), False)


def test_a_wrapped_text_has_no_buttons():
    text = "The owner of the ship,\nNordlys, agreed to sell, but\nNordlys gave no price"
    assert Matcher(parse_query("Nordlys")).matches(stored("A ship is sold", text), "about")
