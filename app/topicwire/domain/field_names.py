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
    "author": "author authors byline creator",
    "image": "image image_url thumbnail",
}

# What well-known exports add. These follow the usual names, and count only if they hold a string. None is an id:
# a record that release 0.1.0 knew by its URL would become a second document.
EXPORTS = {
    "Feedly, FreshRSS, Inoreader and others in Google Reader's form": {
        "text": "content.content",
        "summary": "summary.content",
        "source": "origin.title",
        "url": "canonicalUrl canonical.0.href alternate.0.href",
        "image": "visual.url",
    },
    "NewsBlur": {
        "title": "story_title",
        "text": "story_content",
        "published_at": "story_date",
        "url": "story_permalink",
        "author": "story_authors",
        "image": "image_urls.0",
    },
    "The Guardian": {
        "title": "fields.headline webTitle",
        "text": "fields.bodyText fields.body",
        "summary": "fields.trailText",
        "published_at": "webPublicationDate",
        "url": "webUrl",
        "author": "fields.byline",
        "image": "fields.thumbnail",
    },
    "The New York Times": {
        "title": "headline.main",
        "summary": "lead_paragraph abstract snippet",
        "url": "web_url",
        "author": "byline.original",
        "image": "multimedia.default.url multimedia.0.url",
    },
    "GDELT": {"published_at": "seendate", "source": "domain", "image": "socialimage"},
    "NewsAPI": {"image": "urlToImage"},
    "NewsData": {"zone": "pubDateTZ"},
    "news-please": {"text": "maintext", "published_at": "date_publish", "source": "source_domain"},
    "WordPress": {
        "title": "title.rendered",
        "text": "content.rendered",
        "summary": "excerpt.rendered",
        "image": "jetpack_featured_media_url",
    },
    "Kaggle's news sets": {
        "title": "headline_text headlines heading",
        "text": "article_text",
        "summary": "short_description article",
        "source": "publication",
        "url": "article_link",
    },
}
