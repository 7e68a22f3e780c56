"""Random documents and queries, from few enough words that they meet."""

from datetime import UTC, datetime

from topicwire.domain.stored_document import StoredDocument

WORDS = (
    *("ferry", "ferries", "Ferry's", "strike", "striking", "the", "of", "die", "war", "US", "U.S.", "AT&T", "1,000"),
    *("3.5", "Bäcker", "backer", "l'économie", "économies", "паром", "паромы", "北京", "北京地震", "공장에서", "น้ำท่วม"),
    *("near", "x" * 80, "co-op", "चुनाव", "Ferry", "Паромы", "WHO", "COVID-19", "covid19", "C++", "3,5"),
    *("ירושלים", "בירושלים", "on"),
)
LANGUAGES = ("en", "en", "en", "de", "fr", "ru", "zh", "sw", "uk")
SOURCES = ("Coast Post", "wire.example", "coastpost.example", None)
# The syntax of the query language, of FTS5, of tsquery and of SQL, and characters that they dislike.
_JUNK = (
    *"\"“”()-*:'\\&|!^{}%_;,.+§¶·\0\u0301\u200d\ufffd😀ﬁ½İ℃＇＂",
    *(
        " ",
        " ",
        " ",
        " OR ",
        " AND ",
        " NOT ",
        "NEAR(",
        " NEAR/2 ",
        "<->",
        ":*",
        ":A",
        "--",
        "title:",
        "source:",
        "tags:",
        "topic:",
    ),
)


def stored(title, text, language="en", **fields):
    absent = dict.fromkeys(["published_at", "source", "url", "language", "metadata", "topic_id", "label"])
    answer = {"is_new": True, "novelty": 1.0, "candidates": [], "model": "", "duplicate_of": None, "warnings": []}
    place = {"id": title, "received_at": datetime.now(UTC), "current_topic_id": None, "detected_language": language}
    return StoredDocument(title=title, text=text, counted_at=place["received_at"], **absent | answer | place | fields)


def random_record(chance, id):
    return {
        "id": id,
        "title": " ".join(chance.choices(WORDS, k=chance.randint(1, 4))),
        "text": " ".join(chance.choices(WORDS, k=chance.choice([0, 5, 30, 90]))) + " " + junk(chance),
        "language": chance.choice(LANGUAGES),
        "source": chance.choice(SOURCES),
        "metadata": {"desk": chance.choice(["sport", "world"])},
    }


def random_query(chance, topic_ids, depth=3):
    if depth and chance.random() < 0.65:
        form = chance.choice(["{} {}", "{} OR {}", "({} OR {})", "{} AND {}", "NOT ({})", "{} -({})", "title:({})"])
        return form.format(*(random_query(chance, topic_ids, depth - 1) for _ in range(2)))
    one, two = chance.choices(WORDS, k=2)
    fields = [f"language:{chance.choice(LANGUAGES)}", f'source:"{chance.choice(SOURCES)}"', "metadata.desk:sport"]
    field = chance.choice([*fields, f"topic:{chance.choice(topic_ids)}"])
    near = f"{chance.choice([one, f'({one} OR US)', one[:4] + '*'])} NEAR/{chance.choice([0, 1, 4])} {two}"
    return chance.choice([one, one, f"{one}/{two}", f'"{one} {two}"', f"{one[: chance.randint(1, 5)]}*", field, near])


def junk(chance):
    return "".join(chance.choice(chance.choice([_JUNK, _JUNK, WORDS])) for _ in range(chance.randint(1, 12)))
