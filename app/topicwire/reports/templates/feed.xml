{% macro linked(text, url) %}
  {%- if url|web_link %}<a href="{{ url|web_link }}">{{ text }}</a>{% else %}{{ text }}{% endif -%}
{% endmacro %}
{% macro counted(count, noun) %}{{ count|fmt(",") }} {{ noun }}{{ "s" if count != 1 }}{% endmacro %}
{% macro content(entry, page) %}
  {% set topic, portrait = entry.topic, entry.portrait %}
  {% if entry.snippet %}
<blockquote>{{ entry.snippet }}</blockquote>
  {% endif %}
  {% for quotation in portrait.summary if quotation.text != entry.snippet %}
<p>{{ quotation.text }}{% if quotation.source and topic.document_count > 1 %} <i>({{ quotation.source }})</i>{% endif %}</p>
  {% endfor %}
  {% if portrait.image|web_link %}
<p><img src="{{ portrait.image|web_link }}" alt=""/></p>
  {% endif %}
  {% if entry.follows %}
<p>Follows up: {{ linked(entry.follows.headline or entry.follows.label, entry.follows.url) }}
    {{- " (" ~ entry.follows.first_seen.astimezone(head.zone)|fmt("%Y-%m-%d") }})</p>
  {% endif %}
<p><a href="{{ page }}">{{ counted(topic.source_count, "source") }}, {{ counted(topic.document_count, "article") }}</a>:</p>
<ul>
  {% for report in portrait.reports %}
    {% set title = report.title if topic.document_count > 1 or not report.source else "" %}
<li>{{ linked(report.source or title or "Untitled", report.url) }}{{ ": " ~ title if report.source and title }}</li>
  {% endfor %}
</ul>
{%- endmacro %}
<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:media="http://search.yahoo.com/mrss/">
<id>{{ permanent_id(head.identity) }}</id>
<title>topicwire: {{ head.title }}</title>
<updated>{{ updated.isoformat() }}</updated>
<author><name>topicwire</name></author>
<link href="{{ head.dashboard_url }}"/>
{% if head.own_url %}
<link rel="self" href="{{ head.own_url }}"/>
{% endif %}
{% for entry in entries %}
  {% set topic, portrait, lead = entry.topic, entry.portrait, entry.match or entry.portrait.lead %}
  {% set page = head.dashboard_url ~ "/topics/" ~ topic.id %}
  {# An entry's id never changes, or readers would show the story again. #}
<entry>
<id>{{ permanent_id(head.stream ~ "/" ~ entry.announced_id) }}</id>
<title>{{ (entry.match and entry.match.title) or topic.headline or topic.label }}</title>
<published>{{ (entry.announced_at if entry.match else topic.first_seen).isoformat().replace("+00:00", "Z") }}</published>
<updated>{{ entry.updated_at.isoformat() }}</updated>
  {# Readers show the author in their lists, so it also tells how large the story is. #}
  {% if lead.source and topic.source_count > 1 %}
<author><name>{{ lead.source }} and {{ counted(topic.source_count - 1, "other") }}</name></author>
  {% elif lead.source %}
<author><name>{{ portrait.author ~ ", " if portrait.author and lead == portrait.lead }}{{ lead.source }}</name></author>
  {% endif %}
<link href="{{ lead.url|web_link or portrait.lead.url|web_link or page }}"/>
<link rel="related" href="{{ page }}"/>
  {% if portrait.image|web_link %}
<media:thumbnail url="{{ portrait.image|web_link }}"/>
  {% endif %}
  {% for keyword in portrait.keywords %}
<category term="{{ keyword }}"/>
  {% endfor %}
<category scheme="urn:topicwire:storyline" term="{{ topic.storyline_id }}"/>
  {% if entry.snippet or portrait.summary %}
<summary>{{ entry.snippet or portrait.summary[0].text }}</summary>
  {% endif %}
<content type="html">{{ content(entry, page)|forceescape }}</content>
</entry>
{% endfor %}
</feed>
