"""How well a watch tells the articles that are about a subject from those that only have its name.

One number is fitted here: the bar that a term's weight must reach. Each subject is judged with the bar at which, for
all the others, the lower of precision and recall is highest.
"""

import gzip
import json

import numpy as np
from numpy.typing import NDArray
from reporting import data_folder, print_header, print_row

from topicwire.search.lines import BAR
from topicwire.search.matcher import Matcher
from topicwire.search.query import parse_query
from topicwire.search.terms import terms_from
from topicwire.text.markup import plain_text

BARS = np.arange(3, 8.01, 0.25)
Flags = NDArray[np.bool_]


def scores(judged: Flags, labelled: Flags) -> tuple[float, float]:
    """Precision and recall."""
    right = (judged & labelled).sum()
    return right / judged.sum(), right / labelled.sum()


def main() -> None:
    data = data_folder(__doc__)
    with gzip.open(data / "labelled/dense.jsonl.gz") as lines:
        records = {record["id"]: record for record in map(json.loads, lines)}
    rows = [line.split("\t") for line in (data / "subjects.tsv").read_text().splitlines()]
    subjects, labelled = np.array([row[0] for row in rows]), np.array([row[2] == "about" for row in rows])
    texts = [(plain_text(records[id]["title"]), plain_text(records[id]["text"])) for _, id, _ in rows]

    def judge(form: str = "{}", bar: float = BAR, *, any_match: bool = False) -> Flags:
        matchers = [Matcher(parse_query(form.format(subject))) for subject in subjects]
        terms = [terms_from("en", title, text, [], bar) for title, text in texts]
        pairs = zip(matchers, terms, strict=True)
        return np.array([matcher.matches_terms(one, "mention" if any_match else "about") for matcher, one in pairs])

    by_bar, left_out = [judge(bar=bar) for bar in BARS], np.zeros_like(labelled)
    for subject in set(subjects):
        others = subjects != subject
        best = max(by_bar, key=lambda judged: min(scores(judged[others], labelled[others])))
        left_out[~others] = best[~others]
    fitted = BARS[np.argmax([min(scores(judged, labelled)) for judged in by_bar])]
    print(f"{len(rows)} pairs, {len(set(subjects))} subjects. The best bar for all is {fitted:g}.")
    print_header("Judge", "Precision", "Recall")
    kinds = {"Any mention": judge(any_match=True), "The title": judge("title:{}")}
    for name, judged in (kinds | {"`about`, subject left out": left_out, "`about`, as released": judge()}).items():
        print_row(name, *(f"{score:.3f}" for score in scores(judged, labelled)))


if __name__ == "__main__":
    main()
