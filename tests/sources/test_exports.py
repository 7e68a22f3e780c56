"""Files in the shapes that real exports have. Those in `cases/` are invented, and model-labelled."""

import csv
import json
from pathlib import Path

import pytest

from topicwire.sources.feeds.opml import parse_opml

CASES = Path(__file__).parent / "cases"
TITLES = [
    "Ferry runs aground off Skarvik",
    "Tugs reach ferry aground off Skarvik",
    "Brenmoor bakery workers vote to strike",
]
OPENINGS = ["The ferry Nordlys", "Two tugs reached ", "Staff at the Bren"]
SOURCES = ["coastherald.example", "fjordpost.example", "valleytimes.example"]
PROSE = "The ferry ran aground off the harbour, and two tugs are on their way. " * 3
DATE, LINK = "2026-03-17T08:15:00Z", "https://herald.example/1"


@pytest.mark.parametrize(
    ("name", "has"),
    [
        ("reader-export.json", "text date source"),
        ("short-description.jsonl", "text date"),
        ("paid-plan-stub.json", "text date source"),
        ("gdelt.json", "date source"),
        ("guardian-api.json", "text date"),
        ("elasticsearch.jsonl", "text date source"),
        ("pandas-default.json", "text date source"),
        ("headline-text.csv", "date"),
        ("articles.parquet", "text date source"),
        ("articles.xlsx", "text date source"),
        ("articles.csv.bz2", "text date source"),
        ("text-folder", "text"),
    ],
)
def test_three_articles(reading, name, has):
    read = reading(CASES / name)
    assert (str(read.column("title")).lower(), read.complaints) == (str(TITLES).lower(), "")
    assert [text[:17] for text in read.column("text")] == (OPENINGS if "text" in has else [""] * 3)
    assert [date and date[:10] for date in read.dates[:2]] == ["2026-03-17" if "date" in has else None] * 2
    assert read.column("source") == (SOURCES if "source" in has else [None] * 3)


def test_a_scrapers_article(reading):
    read = reading(CASES / "scraper.json")
    assert (read.dates, read.column("text")[0][:17], read.complaints) == (["2026-03-17 08:15"], OPENINGS[0], "")


def test_local_dates(reading):
    rows = csv.DictReader((CASES / "local-dates.csv").read_text().splitlines())
    expected = {row["title"]: f"{row['expected']} 00:00".replace("T", " ")[:16] for row in rows}
    read = reading(CASES / "local-dates.csv")
    assert dict(zip(read.column("title"), read.dates, strict=True)) == expected


@pytest.mark.parametrize(
    ("name", "column", "values"),
    [
        ("encoding-gb2312.rss", "title", ["雾港镕铸厂发生火灾，張经理受伤"]),
        ("encoding-windows-874.rss", "title", ["ไฟไหม้โรงงาน"]),
        ("feed-unclosed-br.rss", "text", ["Tugs are on the way.<br>More soon.", ""]),
        ("atom-base64.atom", "text", ["Tugs are on the way"]),
    ],
)
def test_odd_feeds(reading, name, column, values):
    read = reading(CASES / name)
    assert (read.column(column), read.complaints) == (values, "")


def test_a_feeds_other_dates_show_the_order_of_day_and_month(reading):
    assert reading(CASES / "feed-us-dates.rss").dates == ["2018-08-02 09:00", "2018-08-21 09:00"]


def test_an_item_with_a_bad_date_is_kept_with_a_warning(reading):
    read = reading((CASES / "feed-us-dates.rss").read_text().replace("8/2/2018", "soon"))
    assert (read.dates, read.rejections) == (["2018-08-21 09:00", None], [])
    assert "news:4: kept without its date: 'soon 9:00:00 AM' is not a date" in read.complaints


def test_an_item_past_repair_is_named_by_its_line(reading):
    read = reading((CASES / "feed-unclosed-br.rss").read_text().replace("strike</title>", "strike"))
    assert (read.column("title"), [bad.line for bad in read.rejections]) == (["Ferry aground"], [4])


def test_opml_with_unescaped_quotes():
    assert [feed.url[-5:] for feed in parse_opml((CASES / "unescaped-quote.opml").read_bytes())] == [
        "a.rss",
        "b.rss",
        "c.rss",
    ]


PLAIN = {"title": "Ferry", "text": PROSE, "date": DATE, "url": LINK}
TIMES = {"_id": "7", "abstract": PROSE, "snippet": "", "pub_date": "2026-03-17T08:15:00+0000", "web_url": LINK}
SHAPES = {
    "New York Times": {"response": {"docs": [TIMES | {"headline": {"main": "Ferry", "kicker": None}}]}},
    "flattened": TIMES | {"headline.main": "Ferry"},
    "Elasticsearch": {"took": 3, "hits": {"total": {"value": 1}, "hits": [{"_id": "7", "_source": PLAIN}]}},
    "MongoDB": PLAIN | {"_id": {"$oid": "7"}, "date": {"$date": DATE}},
    "MongoDB, canonical": PLAIN | {"_id": {"$numberInt": "7"}, "date": {"$date": {"$numberLong": "1773735300000"}}},
    "Feedly": {"id": "7", "title": "Ferry", "published": 1773735300000, "alternate": [{"href": LINK}]}
    | {"content": {"content": "<img src='a.jpg'>"}, "summary": {"content": PROSE}},
    "WordPress": {"id": 7, "date": DATE, "link": LINK, "title": {"rendered": "Ferry"}}
    | {"content": {"rendered": "", "protected": True}, "excerpt": {"rendered": PROSE}},
    "NewsBlur": {
        "stories": [
            {"id": "7", "story_title": "Ferry", "story_content": PROSE, "story_date": DATE, "story_permalink": LINK}
        ]
    },
    "NewsData": PLAIN | {"id": "7", "pubDate": "2026-03-17 08:15:00", "pubDateTZ": "UTC"},
    "names that mean something else": PLAIN | {"id": "7", "domain": "sport", "publication": {"page": 3}, "article": 1},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_document(reading, shape):
    read = reading(json.dumps(SHAPES[shape]), zone="Asia/Tokyo")
    assert (read.documents, read.complaints) == (reading(json.dumps(PLAIN | {"id": "7"})).documents, "")


def test_a_path_through_elasticsearchs_envelope_can_be_named(reading):
    read = reading(json.dumps({"_id": "7", "_source": {"rubrik": "Ferry"}}), fields={"title": "_source.rubrik"})
    assert (read.column("id"), read.column("title")) == (["7"], ["Ferry"])


def test_the_fields_that_were_read_are_named(reading):
    (note,) = reading(CASES / "guardian-api.json").notes
    assert note.endswith(
        "guardian-api.json: title from 'fields.headline', text from 'fields.bodyText', "
        "date from 'webPublicationDate', source from the host in 'webUrl'"
    )


@pytest.mark.parametrize(
    ("record", "unread"),
    [
        ({"story": PROSE}, "story"),
        ({"description": "A ferry is aground.", "page": {"inner": {"words": PROSE}}}, "page.inner.words"),
        ({"content": "Subscribe to read on", "description": PROSE}, "description"),
        ({"正文": "渡轮在港口外搁浅，两艘拖船正在赶来。" * 3}, "正文"),
        ({"paragraphs": [PROSE, PROSE]}, "paragraphs"),
        ({"text": PROSE, "description": PROSE + "More.", "metadata": {"notes": PROSE * 9}}, None),
        ({"keywords": str(PROSE.split()), "images": [{"title": "A tug", "url": LINK}]}, None),
    ],
)
def test_a_long_text_that_was_not_read_is_named_once(reading, record, unread):
    read = reading("\n".join(json.dumps({"title": "Ferry"} | fields) for fields in ({}, record, record)))
    assert [f"{unread!r} holds a long text" in warning for warning in read.warnings] == [True] * bool(unread)
