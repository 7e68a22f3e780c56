"""A run of faults, and its verdict: python -m tests.faults.run --faults 200 --seed 1

The seed fixes the documents and the order of faults. Where in the work each one lands is up to the machine.
To get the verdict early, make a file `stop` in the folder that the run names.
"""

import argparse
import json
import pickle
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from tests.faults.checker import deletion_violations, violations
from tests.faults.deletions import Deletions
from tests.faults.evidence import gather, lasting_keys, unfinished
from tests.faults.faults import FAULTS
from tests.faults.ledger import LIVE, REPLAYS, STREAMS, DeletionLedger
from tests.faults.load import Live, Replay
from tests.faults.rig import PATIENCE_SECONDS, running_rig
from tests.support.servers import wait_until


@dataclass
class Run:
    """`ledgers` and `evidence` are by stream."""

    faults: Counter = field(default_factory=Counter)
    ledgers: dict = field(default_factory=dict)
    evidence: dict = field(default_factory=dict)
    deleted: DeletionLedger | None = None
    keys: list = field(default_factory=list)
    violations: list = field(default_factory=list)


def run_faults(folder, count, seed, analyses=False, kinds=FAULTS, is_enough=lambda: False):
    run = Run()
    with running_rig(folder) as rig, ExitStack() as stack:

        def started(client):
            return stack.enter_context(closing(client))

        loads = [started(Replay(rig.urls, s, seed, REPLAYS[s], analyses)) for s in REPLAYS]
        loads.append(started(Live(rig.urls, LIVE, seed)))
        deletions = started(Deletions(rig.urls, seed))
        run.ledgers, run.deleted = {load.stream: load.ledger for load in loads}, deletions.ledger
        for number in takewhile(lambda _: not is_enough(), range(count)):
            _strike(rig, run, number, seed, kinds)
        _recover(run.ledgers)
        for client in (deletions, *loads):
            client.stop_writing()
        rig.wait()
        _collect(rig, run)
    run.violations = [f"{s}: {v}" for s in STREAMS for v in violations(run.ledgers[s], run.evidence[s])]
    run.violations += deletion_violations(run.deleted, run.keys)
    run.violations += [f"{p.log} has a traceback" for p in rig.processes if p.tracebacks()]
    return run


def _strike(rig, run, number, seed, kinds):
    """Each kind comes once in every round. A process that was killed may still be starting when the next one comes."""
    turn, place = divmod(number, len(kinds))
    fault, chance = (
        random.Random(f"{seed} {turn}").sample(kinds, len(kinds))[place],
        random.Random(f"{number}/{seed}"),
    )
    _recover(run.ledgers)
    time.sleep(chance.random())
    name = " ".join(filter(None, [fault.__name__.replace("_", " "), fault(rig, chance)]))
    run.faults[name] += 1
    print(f"{time.strftime('%X')} fault {number + 1}: {name}", file=sys.stderr)


def _recover(ledgers):
    """Every stream must take documents again."""
    before = {stream: len(ledger.answers) for stream, ledger in ledgers.items()}
    wait_until(lambda: all(len(ledgers[stream].answers) > before[stream] for stream in ledgers), PATIENCE_SECONDS)


def _collect(rig, run):
    """What does not come about in time is for the checker to report."""
    with suppress(AssertionError):
        wait_until(lambda: not any(unfinished(rig, stream) for stream in STREAMS), PATIENCE_SECONDS)
    run.evidence, run.keys = gather(rig, STREAMS), lasting_keys(rig)
    excuses, run.deleted.excused = rig.losses.excuses(), rig.losses.deletions
    for stream, ledger in run.ledgers.items():
        ledger.excused = excuses[stream]
    with suppress(AssertionError):
        wait_until(lambda: all(run.ledgers[s].heard[-1]["id"] == run.evidence[s].events[-1]["id"] for s in STREAMS), 30)


def _figures(run):
    ledgers, evidence = run.ledgers.values(), run.evidence.values()
    stored = [{document["id"] for document in shown.documents} for shown in evidence]
    return {
        "faults": dict(sorted(run.faults.items())),
        "statuses": sum((ledger.statuses for ledger in ledgers), run.deleted.statuses),
        "acknowledged": sum(len(ledger.answers) for ledger in ledgers),
        "updates": sum(len(versions) for ledger in ledgers for versions in ledger.replaced.values()),
        "undated": sum(record["published_at"] is None for ledger in ledgers for record in ledger.sent.values()),
        "deleted streams, by their batch's status": Counter(status for _, status in run.deleted.deletions),
        "erased": sum(len(ledger.erasing - ids) for ledger, ids in zip(ledgers, stored, strict=True)),
        "lost": sum(len(one.answers.keys() - one.erasing - ids) for one, ids in zip(ledgers, stored, strict=True)),
        "stored": sum(map(len, stored)),
        "excused": {
            kind: sum(len(getattr(ledger.excused, kind)) for ledger in ledgers)
            for kind in ("posts", "updates", "erasures", "jobs")
        },
        "events": Counter(event["type"] for shown in evidence for event in shown.events),
        "violations": run.violations,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    by_name = {fault.__name__: fault for fault in FAULTS}
    parser.add_argument("--only", nargs="+", choices=by_name, default=list(by_name))
    options, folder = parser.parse_args(), Path(tempfile.mkdtemp(prefix="topicwire-faults-"))
    print(f"Logs and data are kept in {folder}", file=sys.stderr)
    kinds, is_enough = [by_name[name] for name in options.only], (folder / "stop").exists
    run = run_faults(folder, options.faults, options.seed, analyses=True, kinds=kinds, is_enough=is_enough)
    (folder / "run.pickle").write_bytes(pickle.dumps(vars(run)))  # To look into a violation.
    print(json.dumps(_figures(run), indent=2))
    sys.exit(bool(run.violations))


if __name__ == "__main__":
    main()
