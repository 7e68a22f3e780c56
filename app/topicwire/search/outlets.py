"""What `source:` finds: an outlet by its name or its site, whichever a document gives.

A credit has *keys*, and a value in a query looks for some. The rules are those by which sources are counted.
"""

from collections.abc import Mapping
from functools import lru_cache

from topicwire.search.query import And, Field, Not, Or, Query
from topicwire.text.outlet_names import labels_of, name_fits, plain_name, spellings_in_a_host
from topicwire.text.source import Credit, site_named, site_of

Keys = frozenset[tuple[str, str]]


@lru_cache(maxsize=4096)
def keys_of(credit: Credit) -> Keys:
    name, host = credit.name, credit.host
    sites = set(filter(None, (site_named(name), host and site_of(host))))
    keys = {("source", source) for source in (name, host, *sites) if source}
    keys |= {("site", label) for site in sites for label in labels_of(site)}
    if name and not site_named(name):
        keys.add(("source", plain_name(name)))
        if not any(name_fits(name, site) for site in sites):
            keys |= {("name", spelling) for spelling in spellings_in_a_host(name)}
    return frozenset(keys)


@lru_cache(maxsize=4096)
def keys_sought(value: str) -> Keys:
    """
    >>> sorted(keys_sought("Coast Post") & keys_of(Credit("", "news.coastpost.example")))
    [('site', 'coastpost')]
    """
    name = _plain(value)
    if not (site := site_named(name)):
        sites = {("site", spelling) for spelling in spellings_in_a_host(name)}
        return frozenset({("source", name), ("source", plain_name(name)), *sites})
    # A subdomain stands for itself alone.
    return frozenset({("source", name), *(("name", label) for label in labels_of(site) if site == name)})


def with_aliases(query: Query, aliases: Mapping[str, str]) -> Query:
    """Each `source:` also has the names and sites that the aliases join to it."""
    match query:
        case And(parts) | Or(parts) if aliases:
            return type(query)(tuple(with_aliases(part, aliases) for part in parts))
        case Not(part):
            return Not(with_aliases(part, aliases))
        case Field("source", value):
            group = [value]
            for member in group:
                for pair in aliases.items():
                    if any(keys_sought(member) & keys_of(Credit(_plain(side))) for side in pair):
                        group += [side for side in pair if side not in group]
            return Or(tuple(Field("source", member) for member in group)) if len(group) > 1 else query
    return query


def _plain(value: str) -> str:
    return value.strip().casefold().removeprefix("www.")
