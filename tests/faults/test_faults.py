"""One fault of each kind; then proof that the checker would have noticed harm."""

from copy import deepcopy

from tests.faults.checker import deletion_violations, is_settled, violations
from tests.faults.faults import FAULTS
from tests.faults.ledger import LIVE, marker
from tests.faults.run import run_faults
from topicwire import Detector, Document
from topicwire.domain.digests import id_digest
from topicwire.store.redis.layout import keys_of


def kept(ledger, evidence):
    """A document that was acknowledged, started a topic, and has no excuse."""
    safe = {id for id in ledger.answers.keys() - ledger.erasing if id_digest(id) not in ledger.excused.posts}
    return next(document for document in evidence.documents if document["id"] in safe and document["is_new"])


def updated(ledger, evidence):
    """A document whose updates have no excuse."""
    return next(one for one in evidence.documents if one["id"] in ledger.replaced and is_settled(ledger, one["id"]))


def put_back(ledger, evidence):
    document = updated(ledger, evidence)
    document["title"] = ledger.replaced[document["id"]][0]["title"]


def event(ledger, evidence, kind):
    return next(event for event in [*evidence.events, *ledger.excused.unlogged] if event["type"] == kind)


def repeat(kind, times=1):
    return lambda told, shown: shown.events.extend([event(told, shown, kind)] * times)


def drop(kind):
    def harm(told, shown):
        for events in (shown.events, shown.updates, told.excused.unlogged):
            events[:] = [event for event in events if event["type"] != kind]

    return harm


def revive_an_erased_one(told, shown):
    """An excuse for its post is none for its erasure."""
    told.erased.add(id := kept(told, shown)["id"])
    told.excused.posts.add(id_digest(id))


def drifted(evidence):
    detector = Detector.load(evidence.copies["api-1"])
    detector.assign(Document(title="Ferry runs aground off Skarvik"))
    return detector.save()


LONG_AGO = "2001-01-01T00:00:00Z"
MERGE = {"id": "0-0-0", "type": "topic.merged", "data": {"topic_id": "one", "merged_into": "other"}}
HARMS = {
    "is lost": lambda told, shown: shown.documents.remove(kept(told, shown)),
    "is stored twice": lambda told, shown: shown.documents.append(kept(told, shown)),
    "is not as it was sent": lambda told, shown: kept(told, shown).update(title="Other"),
    "is back after its erasure": revive_an_erased_one,
    "has had two answers": lambda told, shown: kept(told, shown).update(novelty=-1),
    "was new twice": lambda told, shown: told.answers[(one := kept(told, shown))["id"]].extend([(201, one)] * 2),
    "a request got 500": lambda told, _: told.statuses.update([500]),
    "in another topic": lambda told, shown: kept(told, shown).update(current_topic_id="other"),
    "lists the wrong members": lambda _, shown: shown.members[shown.topics[0]["id"]].pop(),
    "miscounts its documents": lambda _, shown: shown.topics[0].update(document_count=-1),
    "search finds other documents": lambda _, shown: shown.found.pop(),
    "search miscounts": lambda _, shown: shown.found_topics[0].update(matches=0),
    "topic.created was sent twice": repeat("topic.created"),
    "topic.confirmed was sent twice": repeat("topic.confirmed"),
    "topic.merged was sent twice": lambda _, shown: shown.events.extend([MERGE, MERGE]),
    "was never announced": drop("topic.created"),
    "has no first document": lambda told, shown: kept(told, shown).update(is_new=False),
    "was alerted twice": repeat("watch.matched", 2),
    "was never alerted": lambda told, _: told.watches[0].update(id="silent"),
    "and no match": lambda told, _: [record.update(source="other") for record in told.sent.values()],
    "ended twice": repeat("recluster.finished"),
    "did not succeed": lambda told, shown: event(told, shown, "recluster.finished")["data"].update(status="failed"),
    "was never finished": lambda told, _: told.jobs.add("forgotten"),
    "heard other events": lambda told, _: told.heard.pop(),
    "skipped an event": lambda told, _: told.heard.pop(0),
    "the subscriber heard 0-0 twice": lambda told, _: told.heard.extend([MERGE, MERGE]),
    "for no reason": lambda told, shown: told.stale.append(shown.events[0]["id"]),
    "the model of worker-2 differs": lambda _, shown: shown.copies.update({"worker-2": drifted(shown)}),
    "the model disagrees": lambda _, shown: shown.copies.update(dict.fromkeys(shown.copies, drifted(shown))),
    "not as it was sent": put_back,
    "announced as updated 0 times": drop("document.updated"),
    "announced as updated 2 times": lambda told, shown: shown.updates.extend([*shown.updates, *told.excused.unlogged]),
    "a replaced word": lambda told, shown: shown.topics[0].update(label=marker(updated(told, shown)["id"], 0)),
}
HARMS_TO_LIVE_NEWS = {
    "was backdated": lambda _, shown: [topic.update(last_seen=LONG_AGO) for topic in shown.topics],
    "the clock has stopped": lambda _, shown: shown.stream.update(clock=LONG_AGO),
}


def test_one_fault_of_each_kind_does_no_harm_and_the_checker_would_see_any(tmp_path):
    run = run_faults(tmp_path, len(FAULTS), seed=0)
    assert run.violations == []
    assert {503, 507, "no answer"} <= {status for ledger in run.ledgers.values() for status in ledger.statuses}
    assert all(ledger.stale and ledger.excused.unlogged for ledger in run.ledgers.values())
    for stream, harms in (("sparse", HARMS), (LIVE, HARMS_TO_LIVE_NEWS)):
        for complaint, harm in harms.items():
            told, shown = deepcopy((run.ledgers[stream], run.evidence[stream]))
            harm(told, shown)
            assert any(complaint in violation for violation in violations(told, shown)), complaint
    gone = next(stream for stream, _ in run.deleted.deletions if stream not in run.deleted.excused)
    assert deletion_violations(run.deleted, [keys_of(gone).meta]) == [f"{gone} is back after its deletion"]
