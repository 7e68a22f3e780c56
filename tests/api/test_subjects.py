"""Following a subject: what is about it, what only mentions it, and what is another word."""

from pathlib import Path

import orjson
import pytest

from tests.api.test_watches import BAKERS, FERRY, Desk
from tests.search.test_subjects import PROSE
from tests.support.command import run

CASES = Path(__file__).parents[1] / "search" / "cases"


@pytest.mark.parametrize(
    ("case", "queries"),
    [
        ("name", {"Boeing": "1", "Apple": "3", "apple": "34"}),
        ("acronym", {"WHO": "1"}),
        ("symbol", {"C++": "1", "C#": "2"}),
        ("hyphen", {"COVID-19": "12", "Covid19": "12"}),
        ("decimal-comma", {"35": "1"}),
        ("prefix", {"ירושלים": "12"}),
        ("gershayim", {'צה"ל': "1"}),
        ("arabic-forms", {'"بانک مرکزی"': "1"}),
    ],
)
def test_a_search_an_export_and_a_watch_give_the_right_documents(client, stream, case, queries):
    desk = Desk(client, stream)
    watches = {query: desk.watch(query, every="document", match="mention") for query in queries}
    for line in (CASES / f"{case}.jsonl").read_bytes().splitlines():
        desk.send("POST", "/documents", orjson.loads(line))
    for query, ids in queries.items():
        found = client.get(f"{stream}/search", params={"q": query, "sort": "oldest"}).json()["items"]
        exported = map(orjson.loads, client.get(f"{stream}/export", params={"q": query}).content.splitlines())
        alerted = [data["document"] for data in desk.events(watches[query])]
        assert ["".join(one["id"] for one in some) for some in (found, exported, alerted)] == [ids] * 3, query


def test_a_name_may_be_typed_in_capitals(client, stream):
    desk = Desk(client, stream)
    titles = ["Apple buys a chip designer", "Frost ruins the apple harvest", "Ford Asks Who Won", "Ice Shuts Port"]
    for id, title in enumerate(titles):
        desk.post(str(id), title, "It was in all of the papers on the next day.")
    right = {"APPLE": "0", '"APPLE"': "0", "FORD": "2", "WHO": "", "ICE": ""}
    found = {q: client.get(f"{stream}/search", params={"q": q}).json()["items"] for q in right}
    assert {q: "".join(sorted(one["id"] for one in items)) for q, items in found.items()} == right


def test_a_watch_holds_back_passing_mentions_and_leads_to_them(client, stream):
    desk = Desk(client, stream)
    desk.post("earlier", "Choir wins a prize in Velmora", f"{PROSE}The bus was paid for by Nordlys.")
    about, every = desk.watch("Nordlys"), desk.watch("Nordlys", match="mention")
    desk.post("passing", BAKERS, f"Flour is dear. {PROSE}Some of it comes with Nordlys.")
    desk.post("about", f"Nordlys {FERRY}")

    def told(watch):
        return [(data["document"]["id"], data["is_about"]) for data in desk.events(watch)]

    assert (told(about), told(every)) == ([("about", True)], [("passing", False), ("about", True)])
    assert [(one["match"], one["held_back"]) for one in desk.send("GET", "/watches")["items"]] == [
        ("about", 1),
        ("mention", 0),
    ]
    assert [one["id"] for one in desk.send("GET", f"/watches/{about}/held-back")["items"]] == ["passing"]
    preview = desk.send("GET", "/watches/preview?query=Nordlys&every=document")
    assert (preview["total"], preview["held_back"]) == (1, 2)
    for asked, expected in {"": [False, False, True], "&match=about": [True]}.items():
        assert [
            one["is_about"] for one in desk.send("GET", f"/search?q=Nordlys&sort=oldest{asked}")["items"]
        ] == expected
    target = ["--url", str(client.base_url), "--stream", stream.rpartition("/")[2]]
    held = run("watches", "held-back", about, *target, check=True)
    found = run("search", "Nordlys", "--match", "about", *target, check=True)
    assert [orjson.loads(one.stdout)["id"] for one in (held, found)] == ["passing", "about"]
    desk.send("DELETE", "/documents/passing")
    assert desk.send("GET", f"/watches/{about}")["held_back"] == 0
    assert client.patch(f"{stream}/watches/{about}", json={"match": "all"}).status_code == 422


def test_a_passing_mention_that_waits_for_sources_is_held_back_once_the_watch_asks_for_about(client, stream):
    desk = Desk(client, stream)
    kept, changed = (desk.watch("Nordlys", match="mention", min_sources=2) for _ in range(2))
    desk.post("passing", BAKERS, "Bakers in Lindau strike over flour, and some of that flour comes with Nordlys.")
    desk.send("PATCH", f"/watches/{changed}", {"match": "about"})
    desk.post("second", BAKERS, "The bakers of Lindau want cheaper flour.", source="Herald")
    assert ([data["is_about"] for data in desk.events(kept)], desk.events(changed)) == ([False], [])


def test_a_source_follows_the_streams_aliases(client, stream):
    desk = Desk(client, stream)
    watch = desk.watch("source:Courier", every="document")
    desk.post("before", FERRY, source="Kystavisa")
    desk.send("PUT", "", {"source_aliases": {"Kystavisa": "courier.example"}})
    desk.post("after", BAKERS, source="Kystavisa")
    assert [id for _, id in desk.alerts(watch)] == ["after"]
    assert desk.send("GET", "/search?q=source:Courier")["total"] == 2
