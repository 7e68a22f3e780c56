"""All topics over time as SVG: a row for each, in the order of their peaks, darker where its share was high."""

from collections.abc import Iterator
from html import escape

from topicwire.cli.output.messages import inert
from topicwire.cli.report.trend_chart import bin_name
from topicwire.domain.analysis import AnalysisSummary, AnalysisTopic

_NAMES, _PLOT, _ROW, _TOP = 220, 500, 19, 20
_LONGEST_NAME = 30
_FAINTEST = 0.02


def timeline_svg(summary: AnalysisSummary, is_busy: list[bool]) -> str:
    """Only the busy bins are drawn: a share of two documents says little."""
    topics = sorted(summary.topics, key=lambda topic: topic.peak.timestamp() if topic.peak else float("inf"))
    trend, width, height = topics[0].trend, _NAMES + _PLOT, _TOP + _ROW * len(topics)
    parts = [f'<svg class="timeline" viewBox="0 0 {width} {height}" role="group" aria-label="Topics over time">']
    marks = {len(trend) // 2: (_NAMES + _PLOT // 2, "middle"), len(trend) - 1: (width, "end"), 0: (_NAMES, "start")}
    for place, (x, anchor) in marks.items():
        parts.append(
            f'<text x="{x}" y="12" text-anchor="{anchor}">{bin_name(trend[place].start, summary.interval)}</text>'
        )
    for row, topic in enumerate(topics):
        name = topic.label if len(topic.label) <= _LONGEST_NAME else f"{topic.label[: _LONGEST_NAME - 1]}…"
        peak = f", peak {bin_name(topic.peak, summary.interval)}" if topic.peak else ""
        parts += [
            f'<a href="#topic-{topic.id}"><g transform="translate({_NAMES} {_TOP + _ROW * row})">',
            f"<title>{topic.id}: {escape(inert(topic.label))}{peak}</title>",
            f'<text x="-6" y="13" text-anchor="end">{escape(inert(name))}</text>',
            *_cells(topic, is_busy),
            "</g></a>",
        ]
    return "".join([*parts, "</svg>"])


def _cells(topic: AnalysisTopic, is_busy: list[bool]) -> Iterator[str]:
    width = _PLOT / len(topic.trend)
    largest = max((point.share for point, busy in zip(topic.trend, is_busy, strict=True) if busy), default=0) or 1
    for place, point in enumerate(topic.trend):
        if is_busy[place] and (strength := point.share / largest) >= _FAINTEST:
            box = f'x="{place * width:.2f}" width="{width:.2f}" height="{_ROW - 2}"'
            yield f'<rect {box} fill-opacity="{strength:.2f}"/>'
    for place, point in enumerate(topic.trend):
        if point.start == topic.peak:
            yield f'<circle cx="{(place + 0.5) * width:.1f}" cy="{_ROW / 2 - 1}" r="3"/>'
