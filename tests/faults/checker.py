"""Holds what a service shows against what its clients were told. Of the faults it knows only their `Excuses`."""

import json
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime, timedelta

from tests.faults.ledger import WATCHED_SOURCE, marker, markers_in
from tests.support.alerts import told_topics
from tests.support.wire import rebuilt_topics
from topicwire import Detector
from topicwire.domain.digests import erased_id, id_digest

_EXPECTED_STATUSES = {200, 201, 202, 204, 404, 409, 410, 429, 503, 507, "no answer"}
# The label is left out, since an erasure may change it.
_ANSWER = ("topic_id", "is_new", "novelty", "candidates", "model")
_UNHEARD = ("document.added", "document.updated", "storyline.changed")
# How many undated posts in a row must bring the clock up to the first of them.
POSTS_THAT_SET_THE_CLOCK = 5
# A batch's documents are a microsecond apart, and times are stored as floats.
_ROUNDING = timedelta(seconds=1)


def violations(ledger, evidence):
    checks = (_documents, _answers, _updates, _times, _topics, _search, _announcements, _merges, _alerts, _jobs)
    checks += (_copies,)
    whole = replace(evidence, events=_all_events(ledger, evidence))
    return [*(violation for check in checks for violation in check(ledger, whole)), *_subscriber(ledger, evidence)]


def deletion_violations(ledger, keys):
    """A deleted stream leaves no key, whatever became of its batch."""
    stored = {key.partition("{")[2].partition("}")[0] for key in keys} - ledger.excused
    back = [f"{stream} is back after its deletion" for stream, _ in ledger.deletions if stream in stored]
    return back + list(_statuses(ledger))


def _all_events(ledger, evidence):
    """The log, with the lost events whose commits count. Documents that are gone have their ids again."""
    ids = {erased_id(id_digest(id)): id for id in ledger.sent}
    # A move from before a lost document was posted again is not about the one that is stored.
    again = {one["id"]: one for one in evidence.documents if id_digest(one["id"]) in ledger.excused.posts}

    def came_later(id, event):
        return id in again and 1000 * datetime.fromisoformat(again[id]["received_at"]).timestamp() > _numbers(event)[0]

    def named(event):
        data = dict(event["data"])
        if "document" in data:
            data["document"] = data["document"] | {"id": ids.get(id := data["document"]["id"], id)}
        if "document_ids" in data:
            data["document_ids"] = [
                id for one in data["document_ids"] if not came_later(id := ids.get(one, one), event)
            ]
        return event | {"data": data}

    events = map(named, [*evidence.events, *evidence.updates, *ledger.excused.unlogged])
    return sorted(events, key=_numbers)


def _documents(ledger, evidence):
    stored = Counter(document["id"] for document in evidence.documents)
    yield from (f"{id} is stored twice" for id in _repeated(stored))
    if evidence.stream["document_count"] != len(stored):
        yield "the stream miscounts its documents"
    for document in evidence.documents:
        id = document["id"]
        allowed = [ledger.sent.get(id, {}), *([] if is_settled(ledger, id) else ledger.replaced.get(id, []))]
        if document["title"] not in [version.get("title") for version in allowed]:
            yield f"{document['id']} is not as it was sent"
    lost, back = ledger.answers.keys() - ledger.erasing - stored.keys(), ledger.erased & stored.keys()
    yield from (f"{id} is lost" for id in _without(ledger.excused.posts, lost))
    yield from (f"{id} is back after its erasure" for id in _without(ledger.excused.erasures, back))


def _answers(ledger, evidence):
    stored = {document["id"]: [document] for document in evidence.documents}
    for id in _without(ledger.excused.posts, ledger.answers):
        statuses, answers = zip(*ledger.answers[id], strict=True)
        if statuses.count(201) > 1:
            yield f"{id} was new twice"
        if any(_answer(other) != _answer(answers[0]) for other in (*answers, *stored.get(id, []))):
            yield f"{id} has had two answers"
    yield from _statuses(ledger)


def _answer(assignment):
    """An original is named by its digest once it is erased."""
    original = assignment["duplicate_of"] or erased_id("")
    original = original if original.startswith(erased_id("")) else erased_id(id_digest(original))
    return original, *(assignment[name] for name in _ANSWER)


def _statuses(ledger):
    return (f"a request got {status}" for status in ledger.statuses.keys() - _EXPECTED_STATUSES)


def _updates(ledger, evidence):
    announced = Counter(data["document"]["id"] for data in _data(evidence, "document.updated"))
    shown = json.dumps([evidence.documents, evidence.topics, evidence.events]).lower()
    surviving = markers_in(shown.encode()).union(*map(markers_in, evidence.copies.values()))
    for id in (document["id"] for document in evidence.documents if is_settled(ledger, document["id"])):
        versions = ledger.replaced.get(id, [])
        if announced[id] != len(versions):
            yield f"{id} was updated {len(versions)} times, and announced as updated {announced[id]} times"
        for word in (marker(id, number) for number in range(len(versions))):
            if word in surviving:
                yield f"a replaced word of {id} survives"


def _times(_, evidence):
    """An undated document takes its time of arrival, whatever backlog came before it."""
    last_seen = {topic["id"]: datetime.fromisoformat(topic["last_seen"]) for topic in evidence.topics}
    undated = [document for document in evidence.documents if document["published_at"] is None]
    arrivals = [datetime.fromisoformat(document["received_at"]) - _ROUNDING for document in undated]
    for document, arrival in zip(undated, arrivals, strict=True):
        if last_seen.get(document["current_topic_id"], arrival) < arrival:
            yield f"{document['id']} was backdated"
    if arrivals and datetime.fromisoformat(evidence.stream["clock"]) < min(arrivals[-POSTS_THAT_SET_THE_CLOCK:]):
        yield "the clock has stopped"


def _topics(_, evidence):
    rebuilt, members = rebuilt_topics(evidence.documents, evidence.events), defaultdict(list)
    for document in evidence.documents:
        members[document["current_topic_id"]].append(document["id"])
        if rebuilt[document["id"]] != document["current_topic_id"]:
            yield f"events put {document['id']} in another topic"
    counts = {topic["id"]: topic["document_count"] for topic in evidence.topics}
    for id in members.keys() | counts.keys():
        if sorted(members[id]) != sorted(evidence.members.get(id, [])):
            yield f"topic {id} lists the wrong members"
        if len(members[id]) != counts.get(id):
            yield f"topic {id} miscounts its documents"
    if evidence.stream["topic_count"] != len(evidence.topics):
        yield "the stream miscounts its topics"


def _search(_, evidence):
    if sorted(item["id"] for item in evidence.found) != sorted(document["id"] for document in evidence.documents):
        yield "search finds other documents than are stored"
    counts = {topic["id"]: topic["document_count"] for topic in evidence.topics}
    if {topic["id"]: topic["matches"] for topic in evidence.found_topics} != counts:
        yield "search miscounts the topics' documents"


def _announcements(ledger, evidence):
    for kind in ("topic.created", "topic.confirmed"):
        ids = [data["topic_id"] for data in _data(evidence, kind)]
        yield from (f"{kind} was sent twice for {id}" for id in _repeated(ids))
    announced = {(data["document"]["id"], data["topic_id"]) for data in _data(evidence, "topic.created")}
    founded = {(document["id"], document["topic_id"]) for document in evidence.documents if document["is_new"]}
    yield from (f"topic {topic} was never announced" for _, topic in founded - announced)
    for id in _without(ledger.excused.posts, {id for id, _ in announced - founded} - ledger.erasing):
        yield f"the topic that {id} began has no first document"


def _merges(_, evidence):
    """An id is announced again only by a split that undoes its merge, and then leads to another side of that split."""
    survivors, sides = {}, set()
    for event in evidence.events:
        data = event["data"]
        if event["type"] == "topic.split":
            sides = {data["topic_id"], data["new_topic_id"]}
        elif event["type"] == "topic.merged":
            id, survivor = data["topic_id"], data["merged_into"]
            if id in survivors and survivor not in sides - {survivors[id]}:
                yield f"topic.merged was sent twice for {id}"
            survivors[id] = survivor


def _alerts(ledger, evidence):
    sources = {topic["id"]: topic["source_count"] for topic in evidence.topics}
    matches = [document for document in evidence.documents if document["source"] == WATCHED_SOURCE]
    for watch in ledger.watches:
        alerted = [
            data["document"]["id"] for data in _data(evidence, "watch.matched") if data["watch_id"] == watch["id"]
        ]
        yield from (f"{id} is alerted, and no match" for id in alerted if ledger.sent[id]["source"] != WATCHED_SOURCE)
        ready = [one for one in matches if sources.get(one["current_topic_id"], 0) >= watch["min_sources"]]
        if watch["every"] == "document":
            due, told, twice = {one["id"] for one in ready if not one["duplicate_of"]}, set(alerted), _repeated(alerted)
        else:
            due, (told, twice) = {one["current_topic_id"] for one in ready}, told_topics(evidence.events, watch["id"])
        yield from (f"{id} was alerted twice" for id in twice)
        yield from (f"{id} was never alerted" for id in due - told)


def _jobs(ledger, evidence):
    ends = _data(evidence, "recluster.finished") + _data(evidence, "analysis.finished")
    ids = [end["job_id"] for end in ends]
    yield from (f"job {id} ended twice" for id in _repeated(ids))
    yield from (
        f"{id} was never finished" for id in {*evidence.unfinished, *ledger.jobs - ledger.excused.jobs - set(ids)}
    )
    yield from (f"job {end['job_id']} did not succeed" for end in ends if end["status"] != "succeeded")


def _subscriber(ledger, evidence):
    """Of the events that Redis lost at one time, it may have missed the last ones."""
    gaps, heard = ledger.excused.gaps, [_position(event["id"]) for event in ledger.heard]
    lost, all_heard = {event["id"] for gap in gaps for event in gap}, set(heard)
    if [id for id in heard if id not in lost] != [_position(event["id"]) for event in evidence.events]:
        yield "the subscriber heard other events than the log holds"
    yield from (f"the subscriber heard {id} twice" for id in _repeated(heard))
    for gap in gaps:
        missed = [event["id"] not in all_heard for event in gap if event["type"] not in _UNHEARD]
        if missed != sorted(missed):
            yield f"the subscriber skipped an event after {gap[0]['id']}"
    yield from (f"the subscriber was reset at {id} for no reason" for id in ledger.stale if _position(id) not in lost)


def _copies(_, evidence):
    (first, saved), *others = evidence.copies.items()
    yield from (f"the model of {who} differs from that of {first}" for who, other in others if other != saved)
    modelled = {
        topic.id: (topic.document_count, topic.source_count, topic.label)
        for topic in Detector.load(saved).topics()
        if topic.document_count
    }
    listed = {
        topic["id"]: (topic["document_count"], topic["source_count"], topic["label"])
        for topic in evidence.topics
        if topic["status"] == "active"
    }
    yield from (f"the model disagrees about topic {id}" for id in dict(modelled.items() ^ listed.items()))


def is_settled(ledger, id):
    """Whether each of its versions must have been stored once, and in order."""
    return id not in ledger.timed_out and not any(
        id_digest(id) in ids for ids in (ledger.excused.posts, ledger.excused.updates)
    )


def _without(digests, ids):
    return [id for id in ids if id_digest(id) not in digests]


def _position(cursor):
    """Without the epoch."""
    return "-".join(cursor.split("-")[-2:])


def _numbers(event):
    return [*map(int, _position(event["id"]).split("-"))]


def _repeated(items):
    return [item for item, count in Counter(items).items() if count > 1]


def _data(evidence, kind):
    return [event["data"] for event in evidence.events if event["type"] == kind]
