"""A topic's and a storyline's names, through HTTP and in the library."""

from dataclasses import asdict

from topicwire import Detector, Document

TITLE = "Ferry runs aground off Skarvik"
TEXTS = [
    "A ferry ran aground off Skarvik on Monday, said Captain Ingrid Solvang.",
    "Solvang steered the ferry that is aground off Skarvik. Tugs are coming from Karsund.",
]
RECORDS = [{"id": f"d{n}", "title": TITLE, "text": text, "source": f"s{n}"} for n, text in enumerate(TEXTS)]


def counts(item):
    return [(one["name"], one["count"]) for one in item["names"]]


def test_names_follow_a_topics_documents(client, stream):
    answers = client.post(f"{stream}/documents/batch", json=RECORDS).json()["items"]
    path = f"{stream}/topics/{answers[0]['topic_id']}"
    topic = client.get(path).json()
    assert counts(topic) == [("Skarvik", 2), ("Ingrid Solvang", 2), ("Karsund", 1)]
    assert "Monday" not in topic["keywords"]
    assert client.get(f"{stream}/topics").json()["items"][0]["names"] == topic["names"]
    detector = Detector()
    detector.assign_many(Document(**record) for record in RECORDS)
    assert counts(asdict(detector.topics()[0])) == counts(topic)
    assert detector.storyline(detector.topics()[0].storyline_id).names == detector.topics()[0].names

    update = RECORDS[1] | {"text": TEXTS[1].replace("Karsund", "Velmora")}
    client.post(f"{stream}/documents", json=update).raise_for_status()
    assert counts(client.get(path).json())[2:] == [("Velmora", 1)]
    client.delete(f"{stream}/documents/d0").raise_for_status()
    assert dict(counts(client.get(path).json())) == {"Skarvik": 1, "Solvang": 1, "Velmora": 1}


def test_a_storyline_has_the_names_of_all_its_topics(client, stream):
    trial = {"id": "trial", "title": "Court fines Solvang over bribes paid in Lindau"}
    first, _, last = client.post(f"{stream}/documents/batch", json=[*RECORDS, trial]).json()["items"]
    move = {"storyline_id": first["storyline_id"]}
    client.post(f"{stream}/topics/{last['topic_id']}/move", json=move).raise_for_status()
    storyline = client.get(f"{stream}/storylines/{first['storyline_id']}").json()
    assert dict(counts(storyline)) == {"Ingrid Solvang": 3, "Skarvik": 2, "Karsund": 1, "Lindau": 1}
    assert [one["names"] for one in client.get(f"{stream}/storylines").json()["items"]] == [storyline["names"]]
