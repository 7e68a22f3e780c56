"""A topic's trend as SVG: bars for its documents, and a line for its share of all documents."""

from collections.abc import Iterator
from datetime import datetime

from topicwire.domain.analysis import Interval, TrendBin

_NAMES = {"hour": "%Y-%m-%d %H:%M", "month": "%Y-%m", "year": "%Y"}
_WIDTH, _TOP, _BASE = 440, 18, 108


def bin_name(start: datetime, interval: Interval | None) -> str:
    return start.strftime(_NAMES.get(interval or "", "%Y-%m-%d"))


def trend_svg(trend: list[TrendBin], is_busy: list[bool], interval: Interval | None) -> str:
    """The line is drawn only through the busy bins: a share of two documents says little."""
    most = max(point.documents for point in trend) or 1
    largest = max((point.share for point, busy in zip(trend, is_busy, strict=True) if busy), default=0) or 1
    parts = [
        f'<svg viewBox="0 0 {_WIDTH} {_BASE + 18}" role="img" aria-label="Documents by {interval}">',
        *_bars(trend, most, interval),
        f'<path class="share" d="{"".join(_line(trend, is_busy, largest))}"/>',
        f'<path class="axis" d="M0 {_BASE}H{_WIDTH}"/>',
        f'<text class="count" y="11">up to {most:,.{0 if most >= 10 else 1}f} documents</text>',
        f'<text class="part" x="{_WIDTH}" y="11" text-anchor="end">up to {largest:.1%} of all</text>',
        *_dates(trend, interval),
        "</svg>",
    ]
    return "".join(parts)


def _bars(trend: list[TrendBin], most: float, interval: Interval | None) -> Iterator[str]:
    width = _WIDTH / len(trend)
    for place, point in enumerate(trend):
        if point.documents:
            left, top = (place + 0.08) * width, _height(point.documents / most)
            yield (
                f'<rect x="{left:.1f}" y="{top}" width="{0.84 * width:.2f}" height="{_BASE - top:.1f}">'
                f"<title>{bin_name(point.start, interval)}: {point.documents:,.1f} ({point.share:.1%})</title></rect>"
            )


def _line(trend: list[TrendBin], is_busy: list[bool], largest: float) -> Iterator[str]:
    for place, point in enumerate(trend):
        if is_busy[place]:
            spot = f"{(place + 0.5) * _WIDTH / len(trend):.1f} {_height(point.share / largest)}"
            yield f"L{spot}" if place and is_busy[place - 1] else f"M{spot}h0"


def _dates(trend: list[TrendBin], interval: Interval | None) -> Iterator[str]:
    marks = {len(trend) // 2: (_WIDTH // 2, "middle"), len(trend) - 1: (_WIDTH, "end"), 0: (0, "start")}
    for place, (x, anchor) in marks.items():
        yield f'<text x="{x}" y="{_BASE + 14}" text-anchor="{anchor}">{bin_name(trend[place].start, interval)}</text>'


def _height(fraction: float) -> float:
    return round(_BASE - (_BASE - _TOP) * fraction, 1)
