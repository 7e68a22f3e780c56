"""One fault of each kind; then proof that the checker would have noticed harm."""

from copy import deepcopy

from tests.faults.checker import deletion_violations, violations
from tests.faults.faults import FAULTS
from tests.faults.ledger import LIVE, marker
from tests.faults.run import run_faults
from topicwire import Detector, Document
from topicwire.store.redis.layout import id_digest, keys_of


def kept(ledger, evidence):
    """A document that was acknowledged, started a topic, and has no excuse."""
    safe = {id for id in ledger.answers.keys() - ledger.erasing if id_digest(id) not in ledger.cut}
    return next(document for document in evidence.documents if document["id"] in safe and document["is_new"])


def updated(ledger, evidence):
    """A document whose updates have no excuse."""
    safe = {id for id in ledger.replaced.keys() - ledger.timed_out if id_digest(id) not in ledger.cut}
    return next(document for document in evidence.documents if document["id"] in safe)


def put_back(ledger, evidence):
    document = updated(ledger, evidence)
    document["title"] = ledger.replaced[document["id"]][0]["title"]


def event(evidence, kind):
    return next(event for event in evidence.events if event["type"] == kind)


def alerted_id(evidence):
    return event(evidence, "watch.matched")["data"]["document"]["id"]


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
    "is back after its erasure": lambda told, shown: told.erased.add(kept(told, shown)["id"]),
    "has had two answers": lambda told, shown: kept(told, shown).update(novelty=-1),
    "was new twice": lambda told, shown: told.answers[(one := kept(told, shown))["id"]].extend([(201, one)] * 2),
    "a request got 500": lambda told, _: told.statuses.update([500]),
    "in another topic": lambda told, shown: kept(told, shown).update(current_topic_id="other"),
    "lists the wrong members": lambda _, shown: shown.members[shown.topics[0]["id"]].pop(),
    "miscounts its documents": lambda _, shown: shown.topics[0].update(document_count=-1),
    "search finds other documents": lambda _, shown: shown.found.pop(),
    "search miscounts": lambda _, shown: shown.found_topics[0].update(matches=0),
    "topic.created was sent twice": lambda _, shown: shown.events.append(event(shown, "topic.created")),
    "topic.confirmed was sent twice": lambda _, shown: shown.events.append(event(shown, "topic.confirmed")),
    "topic.merged was sent twice": lambda _, shown: shown.events.extend([MERGE, MERGE]),
    "was never announced": lambda _, shown: shown.events.clear(),
    "has no first document": lambda told, shown: kept(told, shown).update(is_new=False),
    "was alerted twice": lambda _, shown: shown.events.extend([event(shown, "watch.matched")] * 2),
    "was never alerted": lambda told, _: told.watches[0].update(id="silent"),
    "and no match": lambda told, shown: told.sent[alerted_id(shown)].update(source="other"),
    "ended twice": lambda _, shown: shown.events.append(event(shown, "recluster.finished")),
    "did not succeed": lambda _, shown: event(shown, "recluster.finished")["data"].update(status="failed"),
    "was never finished": lambda told, _: told.jobs.add("forgotten"),
    "heard other events": lambda told, _: told.heard.pop(),
    "the model of worker-2 differs": lambda _, shown: shown.copies.update({"worker-2": drifted(shown)}),
    "the model disagrees": lambda _, shown: shown.copies.update(dict.fromkeys(shown.copies, drifted(shown))),
    "not as it was sent": put_back,
    "announced as updated 0 times": lambda _, shown: shown.updates.clear(),
    "announced as updated 2 times": lambda _, shown: shown.updates.extend(shown.updates),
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
    assert all(shown.shelved["documents"] for shown in run.evidence.values())
    for stream, harms in (("sparse", HARMS), (LIVE, HARMS_TO_LIVE_NEWS)):
        for complaint, harm in harms.items():
            told, shown = deepcopy((run.ledgers[stream], run.evidence[stream]))
            harm(told, shown)
            assert any(complaint in violation for violation in violations(told, shown)), complaint
    gone = next(stream for stream, _ in run.deleted.deletions if stream not in run.deleted.cut)
    assert deletion_violations(run.deleted, [keys_of(gone).meta]) == [f"{gone} is back after its deletion"]
