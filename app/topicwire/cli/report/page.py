"""An analysis as one page, which has no script and loads nothing."""

from html import escape
from statistics import median
from zoneinfo import ZoneInfo

from topicwire.analysis.result import Analysis
from topicwire.cli.output.analysis import left_out_note, trial_rows
from topicwire.cli.output.messages import inert
from topicwire.cli.report.theme_map import map_svg
from topicwire.cli.report.theme_timeline import timeline_svg
from topicwire.cli.report.trend_chart import bin_name, trend_svg
from topicwire.domain.analysis import AnalysisSummary, AnalysisTopic, ScoredDocument

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root{color-scheme:light dark;--faint:#5c6670;--rule:#d9dee3;--bar:#2a7ab8;--line:#b84f00}
@media(prefers-color-scheme:dark){:root{--faint:#a3adb8;--rule:#3a4149;--bar:#5aa9e6;--line:#ffa35c}}
body{font:15px/1.45 system-ui,sans-serif;margin:2rem auto;max-width:92rem;padding:0 1rem;overflow-wrap:anywhere}
main{display:grid;gap:1rem;grid-template-columns:repeat(auto-fill,minmax(min(24rem,100%),1fr))}
section{border:1px solid var(--rule);border-radius:8px;padding:1rem;break-inside:avoid}
h2{font-size:1.1rem;margin:0}section p{margin:.4rem 0}ul{font-size:13px;margin:0;padding:0;list-style:none}
small,time,h2>span{color:var(--faint);font-weight:400}time{margin-right:.5em;font-variant-numeric:tabular-nums}
li{padding:.15rem 0;border-top:1px solid var(--rule)}.warning{border-left:3px solid var(--line);padding-left:.6rem}
svg{width:100%;font-size:12px;fill:var(--faint)}rect{fill:var(--bar);opacity:.65}rect:hover{opacity:1}
.axis{stroke:var(--rule)}.share{fill:none;stroke:var(--line);stroke-width:1.5;stroke-linecap:round}
.count{fill:var(--bar)}.part{fill:var(--line)}
.overview{display:grid;gap:1rem;grid-template-columns:repeat(auto-fit,minmax(min(36rem,100%),1fr));margin-bottom:1rem}
figure{border:1px solid var(--rule);border-radius:8px;margin:0;padding:1rem}figure svg{max-width:52rem}
figcaption{margin-bottom:.6rem}figure a{fill:CanvasText}figure a:hover{font-weight:600}
.map{text-anchor:middle}.map circle{fill:var(--bar);fill-opacity:.3;stroke:var(--bar)}
.timeline rect{opacity:1;shape-rendering:crispEdges}.timeline circle{fill:var(--line);stroke:Canvas}
section:target{border-color:var(--line)}table{margin-bottom:1rem;font-variant-numeric:tabular-nums}
td,th{padding:0 .6rem;text-align:right}td:last-child{text-align:left}
</style>"""
_SHOWN_WORDS = 15
_BUSY_SHARE_OF_USUAL = 0.1


def report_page(analysis: Analysis, title: str, zone: ZoneInfo) -> str:
    summary = analysis.summary
    bins = zip(*(topic.trend for topic in summary.topics), strict=True)
    totals = [sum(point.documents for point in points) for points in bins]
    is_busy, topics = _busy_bins(totals), sorted(summary.topics, key=lambda topic: -_movement(topic, totals))
    parts = [
        _HEAD,
        f"<title>Themes of {_text(title)}</title><h1>Themes of {_text(title)}</h1>",
        f"<p>{_caption(summary, zone)}</p>",
        *(f'<p class="warning">{_text(warning)}</p>' for warning in summary.warnings),
        _trials(summary),
        _overview(analysis, is_busy),
        "<main>",
        *(_section(topic, summary, is_busy, zone) for topic in topics),
        "</main></html>",
    ]
    return "\n".join(parts)


def _caption(summary: AnalysisSummary, zone: ZoneInfo) -> str:
    counts = f"Topics: {len(summary.topics):,}. Documents: {summary.documents:,}. Words: {summary.tokens:,}."
    method = f"Model: {summary.model}, {summary.iterations:,} iterations, seed {summary.seed}. {left_out_note(summary)}"
    if not (summary.first_published and summary.last_published):
        return f"{counts} {method}"
    first, last = (moment.astimezone(zone).date() for moment in (summary.first_published, summary.last_published))
    key = f"Bars show a topic's documents by {summary.interval}, and the line its share of that {summary.interval}'s."
    return f"{counts} Period: {first} to {last}. {method}<br>{key} Those that rose and fell most come first."


def _trials(summary: AnalysisSummary) -> str:
    rows = (
        "".join(f"<{tag}>{cell}</{tag}>" for cell in cells)
        for place, cells in enumerate(trial_rows(summary))
        for tag in ["td" if place else "th"]
    )
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>" if summary.trials else ""


def _overview(analysis: Analysis, is_busy: list[bool]) -> str:
    summary = analysis.summary
    about_map = "Topics with similar words lie close together. A circle's area shows its share of the documents."
    figures = [("Map", about_map, map_svg(summary.topics, analysis.topic_words))]
    if any(is_busy):
        about = "Colour shows a topic's share, up to its own highest. A dot marks its peak. Quiet times are blank."
        figures.append(("Over time", about, timeline_svg(summary, is_busy)))
    parts = (
        f"<figure><figcaption><h2>{name}</h2><small>{caption}</small></figcaption>{svg}</figure>"
        for name, caption, svg in figures
    )
    return f'<div class="overview">{"".join(parts)}</div>'


def _busy_bins(totals: list[float]) -> list[bool]:
    usual = median([total for total in totals if total] or [0])
    return [total > _BUSY_SHARE_OF_USUAL * usual for total in totals]


def _movement(topic: AnalysisTopic, totals: list[float]) -> float:
    """How many of a topic's documents would have to move for it to have the same share throughout."""
    gaps = (point.documents - topic.share * total for point, total in zip(topic.trend, totals, strict=True))
    return sum(map(abs, gaps)) / 2


def _section(topic: AnalysisTopic, summary: AnalysisSummary, is_busy: list[bool], zone: ZoneInfo) -> str:
    facts = [f"{topic.size:,.0f} documents ({topic.share:.1%})", f"coherence {topic.coherence:.2f}"]
    if topic.peak:
        facts.insert(1, f"peak {bin_name(topic.peak, summary.interval)}")
    return (
        f'<section id="topic-{topic.id}"><h2><span>{topic.id}</span> <bdi>{_text(topic.label)}</bdi></h2>'
        f"<small>{' · '.join(facts)}</small>"
        f"<p>{trend_svg(topic.trend, is_busy, summary.interval) if topic.trend else ''}</p>"
        f'<p dir="auto">{_text(", ".join(topic.words[:_SHOWN_WORDS]))}</p>'
        f"<ul>{''.join(_item(document, zone) for document in topic.typical_documents)}</ul></section>"
    )


def _item(document: ScoredDocument, zone: ZoneInfo) -> str:
    date = f"<time>{document.published_at.astimezone(zone).date()}</time>" if document.published_at else ""
    return f"<li>{date}<bdi>{_text(document.headline)}</bdi></li>"


def _text(text: str) -> str:
    return escape(inert(text))
