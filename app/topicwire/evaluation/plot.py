"""DET curves as SVG, alone or in a page. Neither loads anything.

Both axes are in normal deviates, on which a detector with normally distributed scores draws a straight line.
"""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import cycle
from statistics import NormalDist

from topicwire.evaluation.comparison import Comparison
from topicwire.evaluation.scorecard import Scorecard

_TICKS = (0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99)
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#882255", "#777777")
_LEFT, _TOP, _SIDE = 64, 16, 520
_RIGHT, _BOTTOM = _LEFT + _SIDE, _TOP + _SIDE
_LEGEND, _LINE = _RIGHT + 20, 20
_deviate = NormalDist().inv_cdf

_STYLE = (
    "body{font:15px system-ui,sans-serif;margin:2rem auto;max-width:60rem;padding:0 1rem}"
    "svg{max-width:100%;height:auto}"
    "table{border-collapse:collapse}td{border-bottom:1px solid #ddd;padding:.3rem .6rem;text-align:right}"
    "td:first-child{text-align:left}tr:first-child{font-weight:600}"
)


def det_svg(cards: Sequence[Scorecard]) -> str:
    width, height = _LEGEND + 230, _BOTTOM + 52
    curves = (_curve(card, colour, place) for place, (card, colour) in enumerate(zip(cards, cycle(_COLOURS))))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        ' role="img" font-family="sans-serif" font-size="12">',
        "<title>Missed first stories against false alarms</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        *_axes(),
        *curves,
        f'<text x="{_LEGEND}" y="{_TOP + _LINE * (len(cards) + 1.5)}">● as decided   ○ minimum cost</text>',
        "</svg>",
    ]
    return "\n".join(parts)


def det_page(comparison: Comparison, title: str) -> str:
    rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in comparison.table())
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
        f"<title>{escape(title)}</title><style>{_STYLE}</style>",
        f"<h1>{escape(title)}</h1><p>{escape(comparison.caption())}</p>",
        det_svg([result.card for result in comparison.results]),
        f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table></html>",
    ]
    return "\n".join(parts)


def _axes() -> Iterator[str]:
    for tick in _TICKS:
        x, y = _point(tick, tick)
        yield f'<path d="M{x} {_TOP}V{_BOTTOM}M{_LEFT} {y}H{_RIGHT}" stroke="#ddd"/>'
        yield f'<text x="{x}" y="{_BOTTOM + 18}" text-anchor="middle">{tick * 100:g}</text>'
        yield f'<text x="{_LEFT - 8}" y="{y}" dy="4" text-anchor="end">{tick * 100:g}</text>'
    yield f'<text x="{_LEFT + _SIDE // 2}" y="{_BOTTOM + 42}" text-anchor="middle">False alarms (%)</text>'
    yield f'<text transform="translate(18 {_TOP + _SIDE // 2}) rotate(-90)" text-anchor="middle">Misses (%)</text>'


def _curve(card: Scorecard, colour: str, place: int) -> str:
    det, legend_y = card.det, _TOP + _LINE * (place + 1)
    points = " ".join("{},{}".format(*_point(*corner)) for corner in det.corners())
    circle = '<circle cx="{}" cy="{}" r="5" fill="{}"/>'.format
    return (
        f'<g stroke="{colour}" stroke-width="2"><polyline points="{points}" fill="none"/>'
        f"{circle(*_point(det.false_alarms[det.cheapest], det.misses[det.cheapest]), 'white')}"
        f"{circle(*_point(card.false_alarms, card.misses), colour)}"
        f'<path d="M{_LEGEND} {legend_y - 4}h20"/></g>'
        f'<text x="{_LEGEND + 28}" y="{legend_y}">{escape(card.model)}, min. cost {card.min_cost:.3f}</text>'
    )


def _point(false_alarms: float, misses: float) -> tuple[float, float]:
    return round(_LEFT + _along(false_alarms), 1), round(_BOTTOM - _along(misses), 1)


def _along(rate: float) -> float:
    """Rates of 0 and 1 are infinitely far out, so they are drawn on the edge."""
    low, high = _TICKS[0], _TICKS[-1]
    return _SIDE * (_deviate(min(max(rate, low), high)) - _deviate(low)) / (_deviate(high) - _deviate(low))
