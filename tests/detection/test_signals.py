"""The compiled search and every signal against plain sums over dicts, on full articles and large topics."""

import math
import random
from collections import Counter
from statistics import fmean
from types import SimpleNamespace

import numpy as np
import pytest

from tests.support.engine import ServedDetector
from tests.support.news import at, made_up_words
from topicwire import Document, StreamSettings
from topicwire.detection.scoring.signals import SIGNALS, candidates_for, measure, measure_groups
from topicwire.detection.state.columns import columns_of
from topicwire.detection.state.traits import traits_of
from topicwire.text.terms import LATER_PART, PLAIN, PROPER

EVERYDAY = ["police", "city", "court", "water", "school", "market", "Norway", "London", "report", "winter"]
OUTLETS = ["Coast Post", "Fjord Times", None, "Valley Herald"]


def articles(seed, stories):
    """An article for each story number, half an hour apart, with names, numbers and words of every commonness."""
    chance = random.Random(seed)
    shared = made_up_words(chance, 400)
    own = {story: made_up_words(chance, 40) for story in sorted(set(stories))}
    for place, story in enumerate(stories):
        names = " ".join(word.title() for word in own[story][:2])
        words = [*chance.choices(own[story][2:], k=90), *chance.sample(shared, 70), *chance.sample(EVERYDAY, 5)]
        words += [word.title() for word in made_up_words(chance, 3)] + [str(1204 + story)]
        chance.shuffle(words)
        title = f"{' '.join(chance.sample(own[story][2:], 3))} {chance.choice(EVERYDAY)} {names} {words[0]}"
        text, source = f"Of {names} {' '.join(words)}", OUTLETS[place % len(OUTLETS)]
        yield Document(title=title, text=text, source=source, published_at=at(hours=place / 2), language="en")


def measured(seed, stories):
    """The detector after all the articles but the last, and that one's query."""
    detector, (*earlier, last) = ServedDetector(StreamSettings(recluster=False)), articles(seed, stories)
    for document in earlier:
        detector.assign(document)
    return detector.state, detector.engine.decide(detector.prepared(last)).query


def usual_share(commonness):
    return 1 - math.exp(-300 * 10 ** (commonness / 10 - 9))


def terms_of(state, vector):
    """By slot. A term that the stream lacks gets a name of its own."""
    terms = {}
    for place, (slot, body, lead, commonness, kind, share) in enumerate(vector.tolist()):
        known = state.vocabulary.statistics.array[slot] if slot >= 0 else Counter(commonness=commonness)
        uses = known["documents"] + 100 * usual_share(known["commonness"]) + 1
        idf = math.log((state.vocabulary.documents + 102) / uses)
        rarity = -math.log(0.99 * usual_share(commonness) + 1e-4)
        terms[slot if slot >= 0 else f"new {place}"] = SimpleNamespace(
            known=known, idf=idf, body=body * idf, lead=lead * idf, kind=kind, share=share / 65535,
            is_household=commonness >= 35, rare_lead=lead * rarity, place=lead, head=lead**4 * idf,
            key=lead * max(rarity - idf, 0),
        )  # fmt: skip
    return terms


def part(terms, field, keep=lambda term: True):
    """Some terms of a unit vector."""
    whole = length({x: getattr(term, field) for x, term in terms.items()})
    return Counter({x: getattr(term, field) / whole for x, term in terms.items() if keep(term)})


def shares(terms, field, keep=lambda term: True):
    """Some terms of a vector, scaled to sum to 1."""
    kept = Counter({x: getattr(term, field) for x, term in terms.items() if keep(term)})
    return Counter({x: weight / kept.total() for x, weight in kept.items()})


def length(vector):
    return math.hypot(*vector.values())


def dot(one, other):
    return sum(weight * other[x] for x, weight in one.items())


def total(vectors):
    return sum(vectors, Counter())


def mass_in(state, rows):
    records = state.window.rows.array
    return total(
        Counter(
            {
                x: term.share * 0.5 ** ((state.clock.hours - records[row]["hour"]) / 72)
                for x, term in terms_of(state, state.window.vector(row)).items()
            }
        )
        for row in rows
    )


def runs_of(headline):
    """Their hashes, which `test_traits.py` holds to the letters."""
    [traits] = traits_of(headline, None)
    return set(traits["runs"][: traits["count"]].tolist())


def trait_signals(prepared, members, cosines):
    own, runs = runs_of(prepared.headline), [runs_of(member.headline) for member in members]
    letters = [len(own & other) / math.sqrt(len(own) * len(other)) for other in runs]
    is_own = [bool(member.source) and member.source == prepared.source for member in members]
    return {
        "letters_nearest": max(letters),
        "letters_mean": fmean(letters),
        "same_source": fmean(is_own),
        "series": max((cosine for cosine, same in zip(letters, is_own, strict=True) if same), default=0),
        "echo": max((cosine for cosine, same in zip(letters, is_own, strict=True) if not same), default=0),
        "echo_words": max((cosine for cosine, same in zip(cosines, is_own, strict=True) if not same), default=0),
        "sources": len({member.source for member in members if member.source}) / len(members),
        "sourced": bool(prepared.source),
    }


def sample_of(state, topics):
    """The newest rows of each topic, which gets an equal part of what is left of 3,000 entries."""
    chosen, lengths = [], state.window.rows.array["length"]
    for place, topic in enumerate(topics):
        rows, room = state.window.rows_of(topic).tolist(), (3000 - int(lengths[chosen].sum())) / (len(topics) - place)
        chosen += [row for nth, row in enumerate(rows) if lengths[rows[:nth]].sum() < room]
    return chosen


def reference(state, query, topics):
    """Every signal, for one topic or for several as one."""
    probe, records, newest = query.probe, state.window.rows.array, sample_of(state, topics)
    own, rows = terms_of(state, probe.vector), [row for topic in topics for row in state.window.rows_of(topic).tolist()]
    members, n = [terms_of(state, state.window.vector(row)) for row in newest], len(newest)
    unit, units = part(own, "body"), [part(member, "body") for member in members]
    centroid, cosines = total(units), [dot(unit, member) for member in units]
    names = total(part(member, "body", lambda term: term.kind != PLAIN) for member in members)
    plain, own_plain = (
        total(part(m, "body", lambda t: t.kind == PLAIN) for m in members),
        part(own, "body", lambda t: t.kind == PLAIN),
    )
    leads = total(part(member, "rare_lead") for member in members)
    proper = total(Counter({x: w**2 for x, w in part(m, "lead", lambda t: t.kind >= PROPER).items()}) for m in members)
    own_proper = {x: term.lead**2 for x, term in own.items() if term.kind >= PROPER}
    having, shared = Counter(x for member in members for x in member), own.keys() & centroid.keys()
    pairs = [dot(one, other) for one in units for other in units if one is not other]
    hours = [abs(probe.time - records[row]["time"]) // 3600 for row in newest]

    vocabulary, now, lifts = state.vocabulary, state.clock.hours, {}
    for x, term in own.items():
        usual = (term.share + term.known["total"]) / (vocabulary.documents + 1)
        lately = term.share + term.known["recent"] * 0.5 ** ((now - term.known["hour"]) / 24)
        lifts[x] = (lately + 20 * usual) / (vocabulary.recent_documents_at(now) + 21) / usual
    q = Counter({x: term.body**2 * math.sqrt(lifts[x]) for x, term in own.items()})
    everywhere, here = mass_in(state, range(state.window.rows.count)), mass_in(state, newest)
    decays = {row: 0.5 ** ((now - records[row]["hour"]) / 72) for row in rows}
    mass = {x: min(here[x] * sum(decays.values()) / sum(map(decays.get, newest)), everywhere[x]) for x in shared}
    claims = {x: mass[x] / (everywhere[x] + own[x].share / 2) for x in shared}
    usual = {x: math.sqrt(having[x] / n) for x in shared}
    heads, own_names = total(shares(member, "head") for member in members), part(own, "body", lambda t: t.kind != PLAIN)
    keys = {x: own[x].key * sum(member[x].place for member in members if x in member) / n for x in shared}
    key = max((x for x in own if keys.get(x)), key=keys.get, default=None)
    votes = {x: q[x] / q.total() / (everywhere[x] + term.share / 2) for x, term in own.items()}
    return trait_signals(query.prepared, [state.members[row] for row in newest[:12]], cosines[:12]) | {
        "centroid": dot(unit, centroid) / length(centroid),
        "nearest": max(cosines),
        "mean": fmean(cosines),
        "lead": dot(part(own, "rare_lead"), leads) / length(leads),
        "core": sum(centroid[x] ** 2 for x in own) / length(centroid) ** 2,
        "core_names": sum(names[x] ** 2 for x in own) / length(names) ** 2,
        "new_names": sum(w for x, w in own_proper.items() if x not in shared) / (sum(own_proper.values()) + 1),
        "lost_names": sum(w for x, w in proper.items() if x not in shared) / (proper.total() + 0.01 * n),
        "wording": dot(own_plain, plain) / length(plain) / length(own_plain),
        "naming": dot(own_names, names) / length(names) / length(own_names),
        "first": cosines[-1],
        "fresh": max(cosine * 0.5 ** (gap / 12) for cosine, gap in zip(cosines, hours, strict=True)),
        "head": dot(usual, shares(own, "head")),
        "head_wording": dot(usual, shares(own, "head", lambda term: term.kind < PROPER)),
        "core_head": sum(heads[x] for x in shared) / heads.total(),
        "owned": sum(claims.values()),
        "key": keys.get(key, 0),
        "keys": sum(keys.values()),
        "key_claim": claims.get(key, 0),
        "key_spread": 0 if key is None else own[key].known["documents"] / vocabulary.documents,
        "key_name": key in own_proper or key in proper,
        "topics": len(topics),
        "nearest_hours": hours[cosines.index(max(cosines))] if shared else 0,
        "pace": sum(0.5 ** (gap / 6) for gap in hours),
        "run": sum(0.5 ** (gap / 36) for gap in hours),
        "shared": len(shared),
        "shared_things": sum(own[x].kind != LATER_PART for x in shared),
        "rare_words": sum(not (own[x].is_household or x in own_proper or x in proper) for x in shared),
        "household_names": sum(own[x].is_household and (x in own_proper or x in proper) for x in shared),
        "support": fmean(8 * cosine >= max(cosines) for cosine in cosines),
        "posterior": sum(votes[x] * mass[x] for x in shared),
        "claim": sum(mass.values()) / (sum(everywhere[x] for x in shared) or 1),
        "spread": min((own[x].known["documents"] / state.vocabulary.documents for x in shared), default=1),
        "burst": sum(unit[x] * centroid[x] * own[x].known["burst"] for x in shared) / length(centroid),
        "lift": sum(unit[x] * centroid[x] * math.log(max(lifts[x], 1)) for x in shared) / length(centroid),
        "likelihood": sum(own[x].share * math.log1p(having[x] / (n + 2) * math.exp(own[x].idf)) for x in shared),
        "evidence": sum(own[x].lead * math.sqrt(having[x] / n) for x in shared),
        "subject": sum(weight**2 * math.sqrt(having[x] / n) for x, weight in part(own, "lead").items()),
        "size": len(rows),
        "sample": n,
        "cohesion": (sum(pairs) + 0.4) / (len(pairs) + 2),
        "quiet": min(hours),
        "span": max(hours),
        "length": fmean(map(len, members)),
        "terms": len(own),
        "names": 1 - length(own_plain) ** 2,
        "background": sum(t.body * t.idf * t.known["documents"] for t in own.values()) / (vocabulary.documents + 102)
        / sum(term.body**2 for term in own.values()),
        "unseen": sum(votes[x] * term.share / 2 for x, term in own.items()),
    }  # fmt: skip


def assert_as_defined(signal, expected):
    expected = {name: float(value) for name, value in expected.items()}
    assert {name: signal[name] for name in SIGNALS.names} == pytest.approx(expected, rel=1e-3, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_every_signal_matches_its_definition(seed):
    stories = random.Random(seed).choices(range(12), [14, *[1] * 11], k=130 + seed)
    state, query = measured(seed, [*stories, 0])
    probe = query.probe
    near = candidates_for(probe, state, state.revive_seconds)
    assert len(set(near.topics.tolist())) == len(near.topics) > 1
    assert near.signals[0]["size"] > near.signals[0]["sample"] > near.signals["size"].min()
    for topic, signal in zip(near.topics, near.signals, strict=True):
        assert_as_defined(signal, reference(state, query, [topic]))
    groups = [near.topics[:3], near.topics[::-1]]
    whole = measure_groups(
        columns_of(state, state.window), probe, np.concatenate(groups), np.cumsum([*map(len, groups)])
    )
    for topics, signal in zip(groups, whole, strict=True):
        assert_as_defined(signal, reference(state, query, topics.tolist()))
    own = part(terms_of(state, probe.vector), "body")
    closest = max(
        range(len(stories)), key=lambda row: dot(own, part(terms_of(state, state.window.vector(row)), "body"))
    )
    assert state.window.topic_of(closest) in near.topics
    assert not state.vocabulary.places.any()


def test_the_posteriors_of_all_topics_and_of_a_new_one_sum_to_one():
    state, query = measured(0, [place % 10 for place in range(61)])
    signals = measure(query.probe, np.array(list(state.topics), np.int32), state, state.window).signals
    assert signals["posterior"].sum() + signals[0]["unseen"] == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("size", [30, 100, 300])
def test_the_posterior_does_not_shrink_as_a_story_grows(size):
    state, query = measured(0, [0] * (size + 1))
    state.window.move(np.arange(size, dtype=np.int32), 0)
    [signal] = measure(query.probe, np.zeros(1, np.int32), state, state.window).signals
    assert signal["size"] == size
    assert signal["posterior"] > 0.7 * (1 - signal["unseen"])
