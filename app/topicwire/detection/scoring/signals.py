"""Signals: the numbers that are measured between a probe and each candidate topic.

A *probe* is the vector of a document, a topic or a storyline, at a time. It is measured in four steps:

1. `_own_terms` weighs the probe's terms, once.
2. `_sum_members` adds up the unit vectors of a topic's newest documents, which gives its centroid.
3. `_compare` goes through the terms that both have.
4. `_compare_traits` goes through the sources, and the letters of the headlines.

A storyline is measured as a topic is, by a few documents from each of its topics.

The DPM paper's posterior (Eq. 10) lets each word x of the document vote for the topics that have used it:

    P(c|d, t) = sum over x of q(x) M(x, c) / (M(x) + TF'(x, d) / 2)

q is the word's squared TF-IDF weight times sqrt(P(x|t) / P(x)), scaled to sum to 1. The *mass* M is the word's sum of
TF' in the topic c or in the whole stream, with a half-life of three days. The document's own use of the word is its
vote for a new topic. Those votes are `unseen`, which with the posteriors of all topics sums to 1 (Property 2).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.arrays import Places, Records
from topicwire.detection.state.clock import HOUR
from topicwire.detection.state.columns import Columns, columns_of
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.traits import RUN_HASHES
from topicwire.detection.state.vectors import MOST_ENTRIES, MOST_TERMS, row_weight
from topicwire.detection.state.vocabulary import (
    MASS_HALF_LIFE_HOURS,
    RECENT_HALF_LIFE_HOURS,
    SHARE_UNIT,
    USUAL_SHARE,
    log_documents,
)
from topicwire.detection.state.window import NONE, Window, row_mass
from topicwire.text.compiled import compiled
from topicwire.text.terms import LATER_PART, PLAIN, PROPER

# Similarities and shares.
SHARES = (
    "centroid",  # cosine with the centroid
    "nearest",  # cosine with the nearest member
    "mean",  # mean cosine with the members
    "first",  # cosine with the oldest member, which a topic that drifts leaves behind
    "fresh",  # the highest cosine with a member, halved for every 12 hours between the two
    "lead",  # cosine of the leads, by rarity in the language at large
    "core",  # share of the centroid that the vector has
    "core_names",  # the same for names and numbers
    "wording",  # cosine of the terms that are neither names nor numbers
    "naming",  # cosine of the names and numbers
    "new_names",  # share of the proper names in the probe's lead that the topic lacks
    "lost_names",  # share of those in the topic's leads that the probe lacks
    "head",  # share of the probe's headline that is usual in the topic
    "head_wording",  # the same without its names and numbers: whether it says what the topic has said
    "core_head",  # share of the topic's headlines that the probe has
    "letters_nearest",  # the highest cosine of the headlines' runs of letters
    "letters_mean",  # their mean cosine
    "support",  # share of the members that are at least an eighth as near as the nearest
    "posterior",  # Eq. 10
    "burst",  # the centroid cosine, each term times its burst score
    "lift",  # the centroid cosine, each term times log P(x|t) / P(x)
    "likelihood",  # how much likelier the terms are in the topic than in the stream, per term
    "cohesion",  # mean cosine between the members
    "subject",  # share of the probe's lead that is usual in the topic
    "claim",  # the topic's share of the stream's mass of the shared terms
    "spread",  # share of the stream's documents that have the rarest shared term
    "key_claim",  # the topic's share of the stream's mass of the key term: see `key`
    "key_spread",  # share of the stream's documents that have that term
    "key_name",  # 1 if it is a proper name
    "same_source",  # share of the members that have a source of the probe: an outlet seldom reports one event twice
    "series",  # the highest cosine of runs with such a member: an outlet's routine items look alike
    "echo",  # the same with a member of another source
    "echo_words",  # the highest cosine with a member of another source
    "sources",  # the members' different sources, for each member
    "sourced",  # share of the probe's documents that name a source; like the next three, the same for all topics
    "names",  # share of names and numbers
    "background",  # cosine to expect with any document of the stream
    "unseen",  # share that the stream has not had lately: Property 2's chance of a new topic
)
# Counts, sums and hours.
AMOUNTS = (
    "shared",  # how many terms both have
    "household_names",  # how many of those are well-known proper names
    "shared_things",  # like `shared`, but a proper name of several words counts once
    "rare_words",  # how many of the shared terms are neither proper names nor everyday words
    "owned",  # the topic's share of the stream's mass of each shared term, summed
    "evidence",  # IDF of the lead's shared terms, summed
    "key",  # the most that a term in both leads is commoner in the stream than in the language, as an affair's name is
    "keys",  # the same, summed over the shared terms
    "size",  # the topic's documents
    "sample",  # how many of them were measured: the newest
    "topics",  # 1, or a storyline's topics
    "quiet",  # hours to the member nearest in time
    "span",  # hours to the farthest
    "nearest_hours",  # hours to the member nearest in words
    "pace",  # the members, each halved for every 6 hours between it and the probe
    "run",  # the same for 36 hours
    "length",  # the members' mean number of terms
    "terms",  # of the vector
)
SIGNALS = np.dtype([(name, "<f8") for name in (*SHARES, *AMOUNTS)])

# Keeps an empty sum from dividing by zero.
_TINY = 1e-9


MOST_CANDIDATES = 8


class Probe(NamedTuple):
    """A document's or a topic's vector at a time, with the IDF of its entries and its documents' traits."""

    vector: Records
    idfs: NDArray[np.float32]
    time: float
    traits: Records


class Candidates(NamedTuple):
    """Topics by number, and a record of `SIGNALS` for each."""

    topics: NDArray[np.int32]
    signals: Records


def candidates_for(probe: Probe, state: StreamState, reach: float) -> Candidates:
    """The likeliest topics that have a document within `reach` seconds of the probe."""
    topics = state.index.search(state.window, probe.vector, probe.idfs, probe.time, reach, MOST_CANDIDATES)
    return measure(probe, topics, state, state.window)


def measure(probe: Probe, topics: NDArray[np.int32], state: StreamState, window: Window) -> Candidates:
    """Measure given topics as `window` has them."""
    ends = np.arange(1, len(topics) + 1)
    return Candidates(topics, measure_groups(columns_of(state, window), probe, topics, ends))


# A lone document has no cohesion to measure, so every topic is given one typical pair.
_TYPICAL_COHESION = 0.2


@compiled
def measure_groups(columns: Columns, probe: Probe, topics: NDArray[np.int32], ends: NDArray[np.int64]) -> Records:
    """The signals of each group of `topics`, measured as one. Of a large group, those that come first are measured."""
    statistics, places, rows, hour = columns.statistics, columns.places, columns.rows, columns.hour
    signals, own_runs = np.zeros(len(ends), SIGNALS), places[len(places) - RUN_HASHES :].view(np.float32)
    own = _own_terms(signals, statistics, columns.documents, columns.recent, hour, probe.vector, probe.idfs)
    log_total = np.float32(log_documents(columns.documents))
    number_terms(places, probe.vector, 1)
    _add_runs(own_runs, probe.traits)
    for i in range(len(ends)):
        group = topics[ends[i - 1] if i else 0 : ends[i]]
        members = sampled_rows(rows, columns.newest, group)
        sums, cosines = _sum_members(
            signals[i], own, statistics, places, log_total, hour, rows, columns.entries, members, probe.time
        )
        signals[i]["size"], mass_factor = _whole_group(columns.totals, group, rows, members, hour)
        signals[i]["topics"] = len(group)
        _compare(own, sums, signals[i], mass_factor)
        _compare_traits(probe.traits, own_runs, columns.traits, members[:MOST_TRAITS], cosines, signals[i])
    number_terms(places, probe.vector, 0)
    for one in probe.traits:
        for i in range(one["count"]):
            own_runs[one["runs"][i]] = 0
    return signals


@compiled
def number_terms(places: Places, vector: Records, step: int) -> None:
    """With a step of 1, number the vector's terms from 1. With 0, restore the zeros."""
    for i in range(len(vector)):
        if vector[i]["slot"] >= 0:
            places[vector[i]["slot"]] = step * (i + 1)


@compiled
def _compare(own: Records, sums: Records, signal: np.void, mass_factor: float) -> None:
    """Set the signals that compare the probe with the topic's centroid."""
    size = signal["sample"] = max(signal["sample"], 1.0)
    squares = lead_squares = name_squares = topic_proper = plain_squares = heads = _TINY
    for place in range(len(sums)):
        summed = sums[place]
        squares += summed["body"] ** 2
        lead_squares += summed["lead"] ** 2
        plain_squares += (summed["body"] - summed["name"]) ** 2
        name_squares += summed["name"] ** 2
        topic_proper += summed["proper"]
        heads += summed["head"]
    own_proper = product = own_shared = topic_shared = 0.0
    shared_mass, signal["spread"] = _TINY, 1.0
    for place in range(len(own) - 1):
        term, summed = own[place], sums[place]
        own_proper += term["proper"]
        if summed["members"] > 0:
            product += summed["body"] * term["body"]
            mass = min(summed["mass"] * mass_factor, term["mass"])
            signal["posterior"] += term["q"] * mass / term["votes"]
            signal["claim"] += mass
            shared_mass += term["mass"]
            own_shared += term["proper"]
            topic_shared += summed["proper"]
            _add_shared_term(signal, term, summed, mass / term["votes"])
    signal["claim"] /= shared_mass
    length = np.sqrt(squares)
    signal["centroid"], signal["mean"] = product / length, product / size
    signal["burst"], signal["lift"] = signal["burst"] / length, signal["lift"] / length
    signal["lead"] /= np.sqrt(lead_squares)
    signal["wording"] /= np.sqrt(plain_squares * (1 - signal["names"] + 1e-6))
    signal["naming"] /= np.sqrt(name_squares * (signal["names"] + 1e-6))
    signal["core"] /= squares
    signal["core_head"] /= heads
    signal["core_names"] /= name_squares
    # The 1 and the 0.01 keep names from deep in the text, which weigh almost nothing, from being missed.
    signal["new_names"] = (own_proper - own_shared) / (own_proper + 1)
    signal["lost_names"] = (topic_proper - topic_shared) / (topic_proper + 0.01 * size)
    pairs = size**2 - signal["cohesion"]
    signal["cohesion"] = (max(squares - signal["cohesion"], 0) + 2 * _TYPICAL_COHESION) / (pairs + 2)


@compiled
def _add_shared_term(signal: np.void, term: np.void, summed: np.void, claim: float) -> None:
    """Add the part of one term that the probe and the topic both have."""
    part, usual = summed["body"] * term["body"], np.sqrt(summed["members"] / signal["sample"])
    signal["shared"] += 1
    signal["spread"] = min(signal["spread"], term["spread"])
    signal["household_names"] += term["household"] * (term["proper"] + summed["proper"] > 0)
    signal["wording"] += (summed["body"] - summed["name"]) * term["body"] * term["plain"]
    signal["naming"] += summed["name"] * term["body"] * (1 - term["plain"])
    signal["head"] += term["head"] * usual
    signal["head_wording"] += term["head_wording"] * usual
    signal["core_head"] += summed["head"]
    signal["burst"] += part * term["burst"]
    signal["lift"] += part * term["lift"]
    signal["lead"] += summed["lead"] * term["lead"]
    signal["core"] += summed["body"] ** 2
    signal["core_names"] += summed["name"] ** 2
    signal["rare_words"] += term["household"] + term["proper"] + summed["proper"] == 0
    signal["shared_things"] += 1 - term["later_part"]
    signal["subject"] += term["subject"] * usual
    signal["likelihood"] += term["share"] * np.log1p(summed["members"] / (signal["sample"] + 2) * np.exp(term["idf"]))
    signal["evidence"] += term["raw_lead"] * usual
    signal["owned"] += claim
    key = term["key"] * summed["placed"] / signal["sample"]
    signal["keys"] += key
    if key > signal["key"]:
        signal["key"], signal["key_claim"], signal["key_spread"] = key, claim, term["spread"]
        signal["key_name"] = term["proper"] + summed["proper"] > 0


# Of a probe's documents and of a topic's, so many of the newest have their traits compared.
MOST_TRAITS = 12


@compiled
def _add_runs(mean: NDArray[np.float32], traits: Records) -> None:
    """Make `mean`, by hash, the mean of some headlines' unit vectors of runs."""
    for one in traits:
        weight = 1 / np.sqrt(max(one["count"], 1)) / len(traits)
        for i in range(one["count"]):
            mean[one["runs"][i]] += weight


@compiled
def _compare_traits(
    own: Records,
    own_runs: NDArray[np.float32],
    traits: Records,
    members: NDArray[np.int32],
    word_cosines: NDArray[np.float64],
    signal: np.void,
) -> None:
    for one in own:
        signal["sourced"] += (one["source"] != 0) / len(own)
    for nth, row in enumerate(members):
        other, cosine = traits[row], 0.0
        for i in range(other["count"]):
            cosine += own_runs[other["runs"][i]]
        cosine /= np.sqrt(max(other["count"], 1))
        signal["letters_nearest"] = max(signal["letters_nearest"], cosine)
        signal["letters_mean"] += cosine / len(members)
        is_own = is_known = False
        for one in own:
            is_own |= one["source"] == other["source"]
        for earlier in members[:nth]:
            is_known |= traits[earlier]["source"] == other["source"]
        signal["sources"] += (other["source"] != 0 and not is_known) / len(members)
        if is_own and other["source"] != 0:
            signal["same_source"] += 1 / len(members)
            signal["series"] = max(signal["series"], cosine)
        else:
            signal["echo"] = max(signal["echo"], cosine)
            signal["echo_words"] = max(signal["echo_words"], word_cosines[nth])


# `body` and `lead` have unit length over the vector, and `q` sums to 1.
_FIELDS = (
    "idf",
    "body",
    "lead",
    "raw_lead",
    "share",
    "q",
    "mass",
    "votes",
    "subject",
    "later_part",
    "burst",
    "lift",
    "proper",
    "plain",
    "household",
    "spread",
    "head",
    "head_wording",
    "key",
)
_TERM = np.dtype([(name, "<f4") for name in _FIELDS])
# By commonness: the IDF in the language at large.
_RARITY = -np.log(0.99 * USUAL_SHARE + 1e-4).astype(np.float32)
# P(x|t) is drawn towards P(x) by this many documents, since a day's first ones say little.
_SMOOTHING_DOCUMENTS = 20.0
# Three uses in a million words, which most countries have.
_WELL_KNOWN = 35
_NEW_TOPIC_VOTE = 0.5


@compiled
def _head_weight(entry: np.void, idf: np.float32) -> np.float32:
    """A term's weight in the headline. It fades within a few words of the text, which stand in for a missing one."""
    lead = np.float32(entry["lead"])
    return lead * lead * lead * lead * idf


@compiled
def _own_terms(
    signals: Records,
    statistics: Records,
    documents: float,
    recent_documents: float,
    hour: int,
    vector: Records,
    idfs: NDArray[np.float32],
) -> Records:
    """A record for each of the vector's terms, and a last one of zeros. Sets the signals of the vector alone."""
    terms = np.zeros(len(vector) + 1, _TERM)
    squares = lead_squares = subject_squares = q_total = names = background = unseen = heads = head_wordings = _TINY
    for i in range(len(vector)):
        entry, term = vector[i], terms[i]
        term["idf"], term["body"], term["raw_lead"] = idfs[i], entry["body"] * idfs[i], entry["lead"] * idfs[i]
        term["lead"] = entry["lead"] * _RARITY[entry["commonness"]]
        term["proper"] = term["raw_lead"] ** 2 * (entry["kind"] >= PROPER)
        term["household"], term["plain"] = entry["commonness"] >= _WELL_KNOWN, entry["kind"] == PLAIN
        term["later_part"] = entry["kind"] == LATER_PART
        term["key"] = entry["lead"] * max(_RARITY[entry["commonness"]] - idfs[i], 0)
        term["head"] = _head_weight(entry, idfs[i])
        term["head_wording"] = term["head"] * (entry["kind"] < PROPER)
        heads, head_wordings = heads + term["head"], head_wordings + term["head_wording"]
        share = term["share"] = entry["share"] * SHARE_UNIT
        ever, lately, mass = share, share, 0.0
        if entry["slot"] >= 0:
            known = statistics[entry["slot"]]
            term["burst"], term["spread"] = known["burst"], known["documents"] / max(documents, 1.0)
            ever += known["total"]
            lately += known["recent"] * np.exp2((known["hour"] - hour) / RECENT_HALF_LIFE_HOURS)
            mass = known["mass"] * np.exp2((known["hour"] - hour) / MASS_HALF_LIFE_HOURS)
            background += term["body"] * idfs[i] * known["documents"]
        usual = ever / (documents + 1)
        ratio = (lately + _SMOOTHING_DOCUMENTS * usual) / (recent_documents + 1 + _SMOOTHING_DOCUMENTS) / usual
        term["q"], term["lift"] = term["body"] ** 2 * np.sqrt(ratio), np.log(max(ratio, 1.0))
        term["mass"], term["votes"] = mass, mass + _NEW_TOPIC_VOTE * share
        term["subject"] = term["raw_lead"] ** 2
        subject_squares += term["subject"]
        squares += term["body"] ** 2
        lead_squares += term["lead"] ** 2
        q_total += term["q"]
        names += term["body"] ** 2 * (entry["kind"] != PLAIN)
        unseen += term["q"] * _NEW_TOPIC_VOTE * share / term["votes"]
    for term in terms:
        term["body"] /= np.sqrt(squares)
        term["lead"] /= np.sqrt(lead_squares)
        term["q"] /= q_total
        term["head"] /= heads
        term["head_wording"] /= head_wordings
        term["subject"] /= subject_squares
    for signal in signals:
        signal["terms"], signal["names"], signal["unseen"] = len(vector), names / squares, unseen / q_total
        signal["background"] = background / np.exp(log_documents(documents)) / squares
    return terms


# A topic's totals for one term. The probe's terms come first. `places` gives each term's index among these, plus 1.
_SUMMED = ("body", "lead", "head", "name", "proper", "mass", "members", "placed")
_SUM = np.dtype([(name, "<f4") for name in _SUMMED] + [("slot", "<i4")])


@compiled
def sampled_rows(rows: Records, newest_rows: NDArray[np.int32], topics: NDArray[np.int32]) -> NDArray[np.int32]:
    """The rows by which some topics are measured: the newest of each, up to `MOST_ENTRIES` entries in all."""
    members = np.empty(MOST_ENTRIES, np.int32)
    count = size = 0
    for nth, topic in enumerate(topics):
        row, most = newest_rows[topic], size + (MOST_ENTRIES - size) / (len(topics) - nth)
        while row != NONE and size < most:
            members[count] = row
            count, size = count + 1, size + rows[row]["length"]
            row = rows[row]["older"]
    return members[:count]


@compiled
def _whole_group(
    totals: Records, topics: NDArray[np.int32], rows: Records, members: NDArray[np.int32], hour: int
) -> tuple[float, float]:
    """The size of some topics, and their whole mass over that of the members that are measured.

    The measured members stand for the rest: a term is taken to have the same share of those.
    """
    size = mass = measured_size = measured_mass = 0.0
    for topic in topics:
        size += totals[topic]["size"]
        mass += totals[topic]["mass"] * np.exp2((totals[topic]["hour"] - hour) / MASS_HALF_LIFE_HOURS)
    for row in members:
        measured_size += row_weight(rows[row]["folded"])
        measured_mass += row_mass(rows[row], hour)
    return max(size, 1.0), 1.0 if measured_size >= size else (mass + _TINY) / (measured_mass + _TINY)


@compiled
def _sum_members(
    signal: np.void,
    own: Records,
    statistics: Records,
    places: Places,
    log_total: np.float32,
    hour: int,
    rows: Records,
    entries: Records,
    members: NDArray[np.int32],
    time: float,
) -> tuple[Records, NDArray[np.float64]]:
    """Add up the members' unit vectors, and set the signals that need each member by itself.

    Returns the sums, and each member's cosine. Most of the detector's time is spent here, so the inner loops do not
    branch.
    """
    most = len(own)
    for member in members:
        most += rows[member]["length"]
    sums = np.zeros(most, _SUM)
    indices, idfs = np.empty(MOST_TERMS, np.uint32), np.empty(MOST_TERMS, np.float32)
    cosines, used = np.empty(len(members)), len(own) - 1
    signal["quiet"] = np.inf if len(members) else 0
    for nth in range(len(members)):
        row = rows[members[nth]]
        start, length = np.uint64(row["start"]), np.uint64(row["length"])
        squares = lead_squares = raw_lead_squares = heads = cosine = np.float32(_TINY)
        for i in range(length):
            entry = entries[start + i]
            slot = np.uint32(entry["slot"])
            is_new = places[slot] == 0
            sums[np.uint32(used)]["slot"] = entry["slot"]
            used += is_new
            places[slot] += used * is_new
            indices[i], idfs[i] = places[slot] - 1, log_total - statistics[slot]["log_uses"]
            squares += (entry["body"] * idfs[i]) ** 2
            lead_squares += (entry["lead"] * _RARITY[entry["commonness"]]) ** 2
            raw_lead_squares += (entry["lead"] * idfs[i]) ** 2
            heads += _head_weight(entry, idfs[i])
            cosine += entry["body"] * idfs[i] * own[min(indices[i], np.uint32(len(own) - 1))]["body"]
        weight = np.float32(row_weight(row["folded"]))
        scale, lead_scale = weight / np.sqrt(squares), weight / np.sqrt(lead_squares)
        mass_scale = np.float32(row_mass(row, hour) * SHARE_UNIT)
        proper_scale, head_scale = weight / raw_lead_squares, weight / heads
        for i in range(length):
            entry, summed = entries[start + i], sums[indices[i]]
            body = scale * entry["body"] * idfs[i]
            summed["body"] += body
            summed["lead"] += lead_scale * entry["lead"] * _RARITY[entry["commonness"]]
            summed["head"] += head_scale * _head_weight(entry, idfs[i])
            summed["name"] += body * np.float32(entry["kind"] != PLAIN)
            summed["proper"] += proper_scale * (entry["lead"] * idfs[i]) ** 2 * np.float32(entry["kind"] >= PROPER)
            summed["mass"] += mass_scale * np.float32(entry["share"])
            summed["members"] += weight
            summed["placed"] += weight * np.float32(entry["lead"])
        hours = np.floor(abs(time - row["time"]) / HOUR)
        signal["quiet"], signal["span"] = min(signal["quiet"], hours), max(signal["span"], hours)
        signal["first"] = cosines[nth] = cosine / np.sqrt(squares)
        if cosines[nth] > signal["nearest"]:
            signal["nearest"], signal["nearest_hours"] = cosines[nth], hours
        faded = np.exp2(hours / -36)
        signal["run"], signal["pace"] = signal["run"] + faded, signal["pace"] + faded**6
        signal["fresh"] = max(signal["fresh"], cosines[nth] * faded**3)
        signal["sample"] += weight
        signal["length"] += length / len(members)
        # Until the comparison is done with it, this holds what the members' own lengths add to the centroid's.
        signal["cohesion"] += weight**2
    for nth in range(len(members)):
        signal["support"] += (8 * cosines[nth] >= signal["nearest"]) / len(members)
    # The probe's own terms keep their places for the next topic.
    for place in range(len(own) - 1, used):
        places[np.uint32(sums[place]["slot"])] = 0
    return sums[:used], cosines
