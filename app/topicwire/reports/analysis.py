"""An analysis as one page, which has no script and loads nothing."""

from datetime import datetime
from functools import partial
from statistics import median
from zoneinfo import ZoneInfo

from topicwire.analysis.result import Analysis
from topicwire.analysis.trials import CLOSE_ENOUGH
from topicwire.domain.analysis import AnalysisSummary, AnalysisTopic, Interval
from topicwire.reports.rendering import render
from topicwire.reports.theme_map import SIZE, circles_of

_BUSY_SHARE_OF_USUAL = 0.1
_BIN_NAMES = {"hour": "%Y-%m-%d %H:%M", "month": "%Y-%m", "year": "%Y"}


def report_page(analysis: Analysis, title: str, zone: ZoneInfo) -> str:
    summary = analysis.summary
    bins = zip(*(topic.trend for topic in summary.topics), strict=True)
    totals = [sum(point.documents for point in points) for points in bins]
    is_busy = _busy_bins(totals)
    return render(
        "analysis.html",
        title=title,
        zone=zone,
        summary=summary,
        left_out=left_out_note(summary),
        trials=trial_rows(summary),
        map_size=SIZE,
        circles=circles_of(summary.topics, analysis.topic_words),
        by_movement=sorted(summary.topics, key=lambda topic: -_movement(topic, totals)),
        by_peak=sorted(summary.topics, key=lambda topic: topic.peak.timestamp() if topic.peak else float("inf")),
        is_busy=is_busy,
        highest_share=partial(_highest_share, is_busy),
        bin_name=partial(bin_name, interval=summary.interval),
    )


def left_out_note(summary: AnalysisSummary) -> str:
    counts = {
        "copies": summary.left_out.copies,
        "words of boilerplate": summary.left_out.boilerplate,
        "everyday words": summary.left_out.everyday_words,
    }
    parts = [f"{what}: {count:,}" for what, count in counts.items() if count]
    return f"Left out of the fit: {'; '.join(parts)}." if parts else ""


def trial_rows(summary: AnalysisSummary) -> list[tuple[str, str, str, str]]:
    """The comparison of `--topics auto`, with a heading."""
    why = f"chosen: the fewest within {CLOSE_ENOUGH:.0%} of the lowest perplexity on unseen documents"
    rows = [
        (str(trial.topics), f"{trial.perplexity:,.1f}", f"{trial.coherence:.3f}", why if trial.is_chosen else "")
        for trial in summary.trials
    ]
    return [("Topics", "Perplexity", "Coherence", ""), *rows] if rows else []


def _busy_bins(totals: list[float]) -> list[bool]:
    """Shares are drawn only in these: a share of two documents says little."""
    usual = median([total for total in totals if total] or [0])
    return [total > _BUSY_SHARE_OF_USUAL * usual for total in totals]


def _highest_share(is_busy: list[bool], topic: AnalysisTopic) -> float:
    return max((point.share for point, busy in zip(topic.trend, is_busy, strict=True) if busy), default=0) or 1


def _movement(topic: AnalysisTopic, totals: list[float]) -> float:
    """How many of a topic's documents would have to move for it to have the same share throughout."""
    gaps = (point.documents - topic.share * total for point, total in zip(topic.trend, totals, strict=True))
    return sum(map(abs, gaps)) / 2


def bin_name(start: datetime, interval: Interval | None) -> str:
    return start.strftime(_BIN_NAMES.get(interval or "", "%Y-%m-%d"))
