"""Bursts: words that are in many more documents than usual (section 5.3.2).

A word's *trajectory* is its share of each day's documents. A steady word has a flat trajectory, and a word of the news
has a bump. The discrete Fourier transform X of the trajectory tells them apart, and Eq. 16 scores a word by its
strongest frequency: b = max over k > 0 of |X(k)|². The scores are signals for the default model, and rank `bursts_now`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, tzinfo

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.arrays import Places, Records, scratch_places
from topicwire.detection.state.vocabulary import USUAL_SHARE, Vocabulary
from topicwire.detection.state.window import NONE, Window
from topicwire.domain.burst import Burst, DailyUse
from topicwire.text.compiled import compiled
from topicwire.text.usage import calendar_names

HORIZON_DAYS = 28
_FREQUENCIES = HORIZON_DAYS // 2
USE = np.dtype([("slot", "<i4"), ("documents", "<i4")])
# One document is no burst, and most words of a day have just one.
_FEWEST_DOCUMENTS = 2


@dataclass(slots=True)
class Day:
    """A finished day: its ordinal, its number of documents, and how many of them used each term."""

    ordinal: int
    documents: int
    uses: Records


class Trajectories:
    """The days of the horizon that had documents."""

    def __init__(self, days: list[Day] | None = None) -> None:
        self.days = days or []
        self.documents_today = 0

    def today(self, ordinal: int, statistics: Records, window: Window, zone: tzinfo) -> Day:
        """The day so far. Old news is left out, or it would burst now and distort what is usual later."""
        return _without_old_news(Day(ordinal, self.documents_today, uses_today(statistics)), window, zone)

    def close_day(self, day: Day, statistics: Records) -> None:
        """Move the terms' counts of today into their trajectories, and score all bursts afresh."""
        if not self.documents_today:
            return
        self.days = [one for one in self.days if 0 < day.ordinal - one.ordinal < HORIZON_DAYS]
        self.days += [day] if day.documents else []
        _start_day(statistics)
        self.documents_today = 0
        if not self.days:
            return
        slots, scores = self.scores(statistics)
        if len(scores) and scores.std() > 0:
            statistics["burst"][slots] = normalised(scores)

    def scores(self, statistics: Records) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Eq. 16 for each term with a trajectory: its strongest frequency, other than the constant one."""
        ends = np.cumsum([len(day.uses) for day in self.days])
        uses = np.frombuffer(b"".join(day.uses.tobytes() for day in self.days), USE)
        angles = np.outer([day.ordinal % HORIZON_DAYS for day in self.days], np.arange(1, _FREQUENCIES + 1))
        waves = np.exp(-2j * np.pi * angles / HORIZON_DAYS)
        # A day without documents is missing, not zero: it takes the word's mean, and so adds nothing.
        waves -= waves.mean(axis=0)
        documents = np.array([day.documents for day in self.days])
        return _strongest(
            scratch_places(len(statistics)), uses, ends, documents, waves.astype(np.complex64).view(np.float32)
        )

    def renumber(self, new_slots: NDArray[np.int32]) -> None:
        for day in self.days:
            day.uses["slot"] = new_slots[day.uses["slot"]]
            day.uses = day.uses[day.uses["slot"] >= 0]


def normalised(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    """The paper's b': between 0 and 1, and a half for a word of average burstiness."""
    return np.asarray(0.5 + np.arctan((scores - scores.mean()) / scores.std()) / np.pi, np.float32)


@compiled
def uses_today(statistics: Records) -> Records:
    uses = np.empty(len(statistics), USE)
    found = 0
    for slot in range(len(statistics)):
        term = statistics[slot]
        if term["today"] >= _FEWEST_DOCUMENTS:
            uses[found]["slot"], uses[found]["documents"] = slot, term["today"]
            found += 1
    return uses[:found].copy()


@compiled
def _start_day(statistics: Records) -> None:
    for term in statistics:
        term["today"], term["burst"] = 0, 0.0


@compiled
def _strongest(
    places: Places,
    uses: Records,
    ends: NDArray[np.int64],
    documents: NDArray[np.int64],
    waves: NDArray[np.float32],
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The slots of the terms in `uses`, and the highest power in each one's spectrum.

    `waves` has a row for each day, with the real and the imaginary part of each frequency in turn.
    """
    slots = np.empty(len(uses), np.int32)
    found = 0
    for use in uses:
        if places[use["slot"]] == 0:
            slots[found] = use["slot"]
            found += 1
            places[use["slot"]] = found
    spectra, scores = np.zeros((found, 2 * _FREQUENCIES), np.float32), np.zeros(found, np.float32)
    for day in range(len(ends)):
        for use in uses[ends[day - 1] if day else 0 : ends[day]]:
            place = np.uint32(places[use["slot"]] - 1)
            share = np.float32(use["documents"] / documents[day])
            for k in range(waves.shape[1]):
                spectra[place, k] += share * waves[day, k]
    for term in range(found):
        places[slots[term]] = 0
        for k in range(_FREQUENCIES):
            scores[term] = max(scores[term], spectra[term, 2 * k] ** 2 + spectra[term, 2 * k + 1] ** 2)
    return slots[:found], scores


# A day with fewer documents than this is still too young to rank by, if there is one before it.
_YOUNG_DAY_DOCUMENTS = 10
_BACKGROUND_DOCUMENTS = 20
_LEAST_EXCESS = 1.5
_RARE_SHARE = 0.005
_WEEK = 7
# Chance gives the first to about one word in 400.
_LEAST_EVIDENCE, _EVIDENCE_FOR_A_NAME = 4.0, 15.0
_FEWEST_HEADLINES = 3


def bursts_now(
    vocabulary: Vocabulary,
    trajectories: Trajectories,
    window: Window,
    today: int | None,
    zone: tzinfo,
    headline_terms: Callable[[NDArray[np.intp]], Mapping[int, int]],
    language: str,
    limit: int,
) -> list[Burst]:
    """Ranked by the Fourier score times today's excess: the score alone says nothing of when a burst was.

    A rise that chance could explain is left out, so a stream with little past has few bursts or none. The copies of
    one article raise every word that it has. So a word must also be in several headlines of the day, or be a name
    that has risen far. `headline_terms` counts some rows' headlines by the keys of their terms.
    """
    statistics = vocabulary.statistics.used
    days = _days_to_date(trajectories.days, trajectories.today(today, statistics, window, zone) if today else None)
    if not days or not len(days[-1].uses):
        return []
    slots = days[-1].uses["slot"]
    counts = np.array([_by_slot(day.uses["slot"], day.uses["documents"], len(statistics))[slots] for day in days])
    scored, energies = Trajectories(days).scores(statistics)
    strength = normalised(energies) if energies.std() > 0 else np.full(len(scored), 0.5)
    at_large = USUAL_SHARE[statistics["commonness"][slots]]
    usual = _usual_shares(days, counts, at_large)
    share = counts[-1] / days[-1].documents
    scores = _by_slot(scored, strength, len(statistics))[slots] * share * np.log(share / usual / _LEAST_EXCESS)
    # Of two words that rise alike, the rarer says more about why.
    scores *= np.log1p(1 / (at_large + _RARE_SHARE))
    news, _ = _arrivals(window, days[-1].ordinal, zone)
    in_headlines, evidence = headline_terms(news), _evidence(days, counts[-1], usual)
    is_headlined = np.array(
        [in_headlines.get(key, 0) >= _FEWEST_HEADLINES for key in statistics["key"][slots].tolist()]
    )
    is_sure_name = (statistics["case"][slots] > 0.5) & (evidence >= _EVIDENCE_FOR_A_NAME)
    scores[~(is_headlined & (evidence >= _LEAST_EVIDENCE) | is_sure_name)] = 0
    # After a gap in the stream, no earlier Monday shows that the word is no news.
    dates = calendar_names(language)
    bursts: list[Burst] = []
    for place in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]:
        word = vocabulary.forms.get(int(statistics["key"][slots[place]]))
        if word and not word[0].isdigit() and word.casefold() not in dates and len(bursts) < limit:
            uses = zip(days, counts[:, place].tolist(), strict=True)
            trajectory = [DailyUse(date.fromordinal(day.ordinal), int(n), n / day.documents) for day, n in uses]
            bursts.append(Burst(word, float(scores[place]), trajectory[-1].count, trajectory))
    return bursts


def _days_to_date(days: list[Day], today: Day | None) -> list[Day]:
    return [*days, today] if today and today.documents >= (_YOUNG_DAY_DOCUMENTS if days else 1) else days


def _arrivals(window: Window, ordinal: int, zone: tzinfo) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows that came on a day: its news, and the *old news*, which is from before the previous day."""
    eve, start, end = (datetime.fromordinal(ordinal + days).replace(tzinfo=zone).timestamp() for days in (-1, 0, 1))
    rows = window.rows.used
    came = np.flatnonzero((rows["entered"] >= start) & (rows["entered"] < end))
    came = came[(rows["topic"][came] != NONE) & (rows["folded"][came] == 0)]
    is_old = rows["time"][came] < eve
    return came[~is_old], came[is_old]


def _without_old_news(day: Day, window: Window, zone: tzinfo) -> Day:
    """A row has only its document's weightiest terms, so each count is the least that it can be."""
    news, old = _arrivals(window, day.ordinal, zone)
    if not len(old):
        return day
    first = news.min(initial=old[0])  # Rows are in order of arrival, so the earlier ones need not be read.
    rows, is_news = window.rows.used[first:], np.isin(np.arange(first, window.rows.count), news)
    slots = window.entries.used["slot"][rows["start"][0] :][np.repeat(is_news, rows["length"])]
    in_news = np.bincount(slots, minlength=day.uses["slot"].max(initial=0) + 1)[day.uses["slot"]]
    uses = day.uses.copy()
    uses["documents"] = np.clip(in_news, uses["documents"] - len(old), uses["documents"])
    return Day(day.ordinal, max(day.documents - len(old), len(news)), uses[uses["documents"] >= _FEWEST_DOCUMENTS])


def _evidence(days: list[Day], counts: NDArray[np.float64], usual: NDArray[np.float64]) -> NDArray[np.float64]:
    """The log of how much better two shares explain a word's use, today and before, than one share does: the G-test."""
    today, before = days[-1].documents, sum(day.documents for day in days[:-1]) + _BACKGROUND_DOCUMENTS

    def fit(uses: NDArray[np.float64], documents: int) -> NDArray[np.float64]:
        share = np.clip(uses / documents, 1e-9, 1 - 1e-9)
        return np.asarray(documents * (share * np.log(share) + (1 - share) * np.log1p(-share)))

    return fit(counts, today) + fit(usual * before, before) - fit(counts + usual * before, today + before)


def _by_slot(slots: NDArray[np.int32], values: NDArray[np.generic], size: int) -> NDArray[np.float64]:
    return np.asarray(np.bincount(slots, values.astype(float), size), np.float64)


def _usual_shares(days: list[Day], counts: NDArray[np.float64], at_large: NDArray[np.float64]) -> NDArray[np.float64]:
    """Over the days before, or on this weekday if that is more: "Monday" bursts every week, and is no news."""
    documents = np.array([day.documents for day in days[:-1]], float)
    usual = (counts[:-1].sum(axis=0) + _BACKGROUND_DOCUMENTS * at_large + 1) / (documents.sum() + _BACKGROUND_DOCUMENTS)
    # The language at large must not make a word look new that the stream has always had.
    usual = np.maximum(usual, counts[:-1].sum(axis=0) / max(documents.sum(), 1))
    is_weekday = np.array([(days[-1].ordinal - day.ordinal) % _WEEK == 0 for day in days[:-1]], bool)
    return np.asarray(np.maximum(usual, counts[:-1][is_weekday].sum(axis=0) / max(documents[is_weekday].sum(), 1)))
