"""Whether search finds the right story: for a monitor's queries on Reuters, and for pasted titles of many outlets."""

import argparse
import gzip
import json
from pathlib import Path

from remix import corpus
from reporting import print_header, print_row
from serving import Server, redis_server, service

QUERIES = ("Texaco/Pennzoil", "the Ecuador earthquake", "Volcker leaving", "GE", "DHL")


def show_first_topics(server: Server, data: Path) -> None:
    server.post_batches("reuters", corpus(data, "reuters-1987"))
    print_header("Query", "Topics", "Among the first three", "Matches", "Documents")
    for q in QUERIES:
        page = server.search("reuters", q, "search/topics", limit=3)
        for topic in page["items"]:
            print_row(q, str(page["total"]), topic["headline"], str(topic["matches"]), str(topic["document_count"]))


def count_titles_found(server: Server, data: Path) -> None:
    with gzip.open(data / "labelled/outlets.jsonl.gz") as lines:
        server.post_batches("outlets", list(map(json.loads, lines)))
    documents = map(json.loads, server.client.get("/v1/streams/outlets/export").content.splitlines())
    places = []
    for document in documents:
        if document["title"].strip() and document["current_topic_id"]:
            topics = [topic["id"] for topic in server.search("outlets", document["title"], "search/topics")["items"]]
            places.append(topics.index(document["current_topic_id"]) if document["current_topic_id"] in topics else 99)
    print_header("Titles", "Its topic is first", "In the first three")
    print_row(f"{len(places):,}", *(f"{sum(place < most for place in places) / len(places):.1%}" for most in (1, 3)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds corpora/reuters-1987.jsonl.gz and labelled/outlets.jsonl.gz")
    parser.add_argument("--database-url", help="an empty PostgreSQL database, in place of SQLite")
    options = parser.parse_args()
    database = ["--database-url", options.database_url] if options.database_url else []
    with redis_server() as url, service(url, *database) as server:
        count_titles_found(server, options.data)
        show_first_topics(server, options.data)


if __name__ == "__main__":
    main()
