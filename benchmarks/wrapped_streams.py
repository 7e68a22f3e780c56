"""What feeds' wrappers cost: labelled streams as they are, and with half of their sources' items wrapped.

python benchmarks/wrapped_streams.py DATA
"""

import argparse
from pathlib import Path
from zlib import crc32

from fitting_streams import stream_named

from topicwire import Document, StreamSettings
from topicwire.cli.evaluate_runs import LabelledStream

STREAMS = ("outlets", "staggered:titles", "staggered:teasers", "politics:titles", "dense:titles")
WRAPPERS = (
    ("{source} Evening News Service: {title}", "{text}"),
    ("{date} | {title}", "{text}"),
    ("{title}", "{text}\nThe post {title} appeared first on {source}."),
    ("{title}", "{text}\nArticle URL: https://a.example/{number}\nPoints: {number}\n# Comments: {number}"),
    ("{title} - {source}", "{title}  {source}\n{text}"),
)


def wrapped(document: Document, number: int) -> Document:
    choice = crc32((document.source or "").encode()) % (2 * len(WRAPPERS))
    if choice >= len(WRAPPERS) or not (document.source and document.title):
        return document
    date = f"{document.published_at:%A %d %B %Y}" if document.published_at else "Tuesday 17 March 2026"
    title, text = (part.format(**vars(document), date=date, number=number % 97) for part in WRAPPERS[choice])
    return document.model_copy(update={"title": title, "text": text})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print("| Stream | Online F1, clean | wrapped | Final F1, clean | wrapped |")
    for name in STREAMS:
        stream = stream_named(data, name)
        clean, stories = [document for document, _ in stream], {document.id: label for document, label in stream}
        versions = clean, [wrapped(document, number) for number, document in enumerate(clean)]
        cards = [LabelledStream(documents, stories).score(StreamSettings()) for documents in versions]
        figures = [*(card.online_f1 for card in cards), *(card.final_f1 for card in cards)]
        print(f"| {name} |", " | ".join(f"{figure:.3f}" for figure in figures), "|", flush=True)


if __name__ == "__main__":
    main()
