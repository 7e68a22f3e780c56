import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.news import made_up_words
from topicwire.search import lines
from topicwire.search.words import MARKS, terms_of

ODD = ["Ferries,", "ferry's", "-", "U.S.-made", "$1,000.50", "北京大学", "паромы", "Straße", "§", "\0", "é" * 99, "🙂"]
SPACES = [" ", "  ", "\n", "\t", "\u00a0", "\u3000", "\x1f", ""]


def plain_line(text, language):
    chunks = [terms_of(chunk, language) for chunk in text.split()]
    stems = dict.fromkeys(term for _, terms in chunks for term in terms if term[0] in MARKS[:-1])
    return " ".join([*(spelling for spellings, _ in chunks for spelling in spellings), *stems])


def random_text(chance):
    words = chance.choices([*ODD, *made_up_words(chance, 20)], k=chance.choice([0, 1, 2, 30, 300]))
    return "".join(chance.choice(SPACES) + word for word in words), chance.choice(["en", "ru", "zh"])


@pytest.mark.parametrize(("cells", "most_bytes"), [(2**19, 2**23), (64, 2**23), (2**12, 500)])
def test_a_line_has_the_terms_of_its_chunks_also_when_threads_fill_the_table(monkeypatch, cells, most_bytes):
    monkeypatch.setattr(lines, "_CELLS", cells)
    monkeypatch.setattr(lines, "_MOST_BYTES", most_bytes)
    monkeypatch.setattr(lines, "_table", lines._Table())
    chance = random.Random(0)
    texts = [random_text(chance) for _ in range(200)]
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(lambda one: lines.line_of_terms(*one), texts))
    assert found == [plain_line(*one) for one in texts]


def test_a_text_that_fails_halfway_spoils_no_later_one(monkeypatch):
    def failing(chunk, language):
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(lines, "terms_of", failing)
        with pytest.raises(MemoryError):
            lines.line_of_terms("Skarvikian tugs", "en")
    assert lines.line_of_terms("Skarvikian tugs", "en") == "skarvikian tugs §skarvikian ©skarvikian §tug"
