{% macro content(confirmed) %}
  {% if confirmed.snippet %}<blockquote>{{ confirmed.snippet }}</blockquote>{% endif %}
  {% if confirmed.follows %}
<p>Follows up a storyline that began on {{ confirmed.follows.first_seen|fmt("%Y-%m-%d") }}
    {{- ": " ~ confirmed.follows.headline if confirmed.follows.headline else "." }}</p>
  {%- endif %}
<p>Articles: {{ confirmed.topic.document_count|fmt(",") }}. Sources: {{ confirmed.topic.source_count|fmt(",") }}.</p><ul>
  {%- for article in confirmed.articles %}
    {% set title, link = article.title or "Untitled", link_of(article) %}
<li>{% if link %}<a href="{{ link }}">{{ title }}</a>{% else %}{{ title }}{% endif %}
    {{- " (" ~ article.source ~ ")" if article.source else "" }}</li>
  {%- endfor %}
</ul>
{%- endmacro %}
<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<id>{{ permanent_id(stream ~ "/watches/" ~ watch.id if watch else stream) }}</id>
<title>topicwire: {{ watch.name if watch else stream }}</title>
<updated>{{ updated.isoformat() }}</updated>
<author><name>topicwire</name></author>
<link href="{{ dashboard_url }}"/>
{% if own_url %}
<link rel="self" href="{{ own_url }}"/>
{% endif %}
{% for confirmed in topics %}
  {% set topic = confirmed.topic %}
  {% set page = dashboard_url ~ "/topics/" ~ topic.id %}
  {# An entry's id and `updated` never change, or readers would show the story as unread again. #}
<entry>
<id>{{ permanent_id(stream ~ "/" ~ confirmed.announced_id) }}</id>
<title>{{ (watch and confirmed.articles[0].title) or topic.headline or topic.label }}</title>
<published>{{ (confirmed.confirmed_at if watch else topic.first_seen).isoformat().replace("+00:00", "Z") }}</published>
<updated>{{ confirmed.confirmed_at.isoformat() }}</updated>
  {% for article in confirmed.articles if link_of(article) %}
    {% if loop.first %}
<link href="{{ article.url }}"/>
    {% endif %}
  {% else %}
<link href="{{ page }}"/>
  {% endfor %}
<link rel="related" href="{{ page }}"/>
  {% for keyword in topic.keywords %}
<category term="{{ keyword }}"/>
  {% endfor %}
<category scheme="urn:topicwire:storyline" term="{{ topic.storyline_id }}"/>
<content type="html">{{ content(confirmed)|forceescape }}</content>
</entry>
{% endfor %}
</feed>
