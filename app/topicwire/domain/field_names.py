"""The names under which records hold the parts of a document. A dot reaches into an object or a list."""

# In order of preference. The first name is the document's own. A summary is the text of a record that has no other.
USUAL_NAMES = {
    "id": "id guid",
    "title": "title headline",
    "text": "text body content full_text article_body content_html content_text",
    "summary": "description summary",
    "published_at": "published_at published pub_date date_published published_date publish_date publication_date "
    "datetime date timestamp created_at",
    "time": "time",
    "source": "source source_name publisher outlet",
    "url": "url link",
    "language": "language lang",
    "metadata": "metadata",
}

# What well-known exports add. These follow the usual names, and count only if they hold a string. None is an id:
# a record that release 0.1.0 knew by its URL would become a second document.
EXPORTS = {
    "Feedly, FreshRSS, Inoreader and others in Google Reader's form": {
        "text": "content.content",
        "summary": "summary.content",
        "source": "origin.title",
        "url": "canonicalUrl canonical.0.href alternate.0.href",
    },
    "NewsBlur": {
        "title": "story_title",
        "text": "story_content",
        "published_at": "story_date",
        "url": "story_permalink",
    },
    "The Guardian": {
        "title": "fields.headline webTitle",
        "text": "fields.bodyText fields.body",
        "summary": "fields.trailText",
        "published_at": "webPublicationDate",
        "url": "webUrl",
    },
    "The New York Times": {"title": "headline.main", "summary": "lead_paragraph abstract snippet", "url": "web_url"},
    "GDELT": {"published_at": "seendate", "source": "domain"},
    "NewsData": {"zone": "pubDateTZ"},
    "news-please": {"text": "maintext", "published_at": "date_publish", "source": "source_domain"},
    "WordPress": {"title": "title.rendered", "text": "content.rendered", "summary": "excerpt.rendered"},
    "Kaggle's news sets": {
        "title": "headline_text headlines heading",
        "text": "article_text",
        "summary": "short_description article",
        "source": "publication",
        "url": "article_link",
    },
}
