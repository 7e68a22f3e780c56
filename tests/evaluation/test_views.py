import random
from collections import Counter
from datetime import timedelta

import pytest

from tests.support.news import invented_stream
from topicwire.evaluation.fitting import views
from topicwire.evaluation.fitting.views import SHORT_VIEWS, VIEWS

# Each title begins with a name, so that it can have a twin.
STREAM = [
    (document.model_copy(update={"title": document.title.capitalize()}), str(document.metadata))
    for document in invented_stream(days=10, most_documents=10)
]
LABELS = {document.id: label for document, label in STREAM}
ORIGINALS = {document.id: document for document, _ in STREAM}


def streams_of(name, seed=0):
    rng = random.Random(seed)
    return [VIEWS[name](STREAM, rng)] if name in VIEWS else SHORT_VIEWS[name](STREAM, rng)


@pytest.mark.parametrize("name", VIEWS | SHORT_VIEWS)
def test_a_view_keeps_each_documents_label_and_only_a_twin_gets_a_new_one(name):
    for stream in streams_of(name):
        assert 1 < len(stream) == len({document.id for document, _ in stream})
        assert stream != STREAM
        for document, label in stream:
            assert label == (document.id if " twin " in document.id else LABELS[document.id.split()[0]])


@pytest.mark.parametrize("name", VIEWS | SHORT_VIEWS)
def test_a_view_depends_on_its_seed_alone_and_leaves_its_stream_as_it_was(name):
    before = [(document.model_copy(), label) for document, label in STREAM]
    assert streams_of(name) == streams_of(name)
    assert (streams_of(name) == streams_of(name, seed=1)) == (name in ("titles", "teasers", "unsourced", "timeless"))
    assert before == STREAM


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("titles", lambda _: {"text": ""}),
        ("teasers", lambda document: {"text": document.text[:200]}),
        ("unsourced", lambda _: {"source": None}),
        ("timeless", lambda _: {"published_at": None}),
    ],
)
def test_a_plain_view_changes_one_field(name, change):
    assert streams_of(name) == [[(one.model_copy(update=change(one)), label) for one, label in STREAM]]


def test_a_stretched_stream_lasts_months_in_order_and_its_stories_keep_their_pace():
    [stream] = streams_of("stretched")
    times = [document.published_at for document, _ in stream]
    assert times == sorted(times) and times[-1] - times[0] > timedelta(days=30)
    shifts = Counter((label, one.published_at - ORIGINALS[one.id].published_at) for one, label in stream)
    assert len(set(LABELS.values())) <= len(shifts) < len(set(LABELS.values())) + 0.1 * len(stream)


def test_a_twin_has_other_names_and_a_signed_report_has_the_same():
    stream = views.twinned(STREAM, random.Random(0), share=0.5)
    added = [(one, ORIGINALS[one.id.split()[0]]) for one, _ in stream if one.id not in ORIGINALS]
    assert {one.id.split()[1] for one, _ in added} == {"twin", "signed"}
    for one, original in added:
        (name, *rest), (own_name, *own_rest) = original.title.split(), one.title.split()
        if " twin " in one.id:
            assert own_name != name and own_rest == rest
        else:
            assert one.title == f"{original.title} {one.source}"
