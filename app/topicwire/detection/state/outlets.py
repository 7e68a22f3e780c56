"""How many outlets stand behind a topic's documents.

A document credits a name, a site or both. Names and sites are joined into groups, and each group is one outlet:

1. The stream's `source_aliases` join what they pair.
2. A name and a site that came together are joined if the name fits the site, as "BBC Sport" fits bbc.co.uk.
   If it does not fit, the site may be an aggregator that carries many outlets. Then only the name counts.
3. A name that came alone takes the sites that it has come with elsewhere in the stream, else a site that spells it.
4. A site that only passes readers on is not counted, since it may hide any of the others.

In doubt the count is the lower one, because a false `topic.confirmed` is worse than a late one.
"""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from topicwire.text.outlet_names import labels_of, name_fits, plain_name, spellings_in_a_host
from topicwire.text.source import Credit, site_named, site_of

_MOST_NAMES = 20_000
_MOST_SITES_OF_A_NAME = 4
# Their links do not always show where they lead.
_RELAY = re.compile(
    r"google\.(?:com?\.)?[a-z]+|(?:bing|feedburner)\.com|ampproject\.org|t\.co|bit\.ly|dlvr\.it|ift\.tt"
)


class Outlets:
    """What a stream has learned of its outlets: the sites that each name has come with."""

    def __init__(self, sites: Iterable[tuple[str, list[str]]] = ()) -> None:
        # The name heard longest ago is first.
        self.sites = dict(sites)
        self._aliases: Mapping[str, str] = {}
        self._aliased: dict[str, str] = {}

    def learn(self, key: str) -> None:
        name, site, _ = _parts(key)
        if name and site:
            others = [other for other in self.sites.pop(name, ()) if other != site]
            self.sites[name] = [site, *others][:_MOST_SITES_OF_A_NAME]
            if len(self.sites) > _MOST_NAMES:
                del self.sites[next(iter(self.sites))]

    def forget(self, key: str) -> None:
        """An erased document must leave no name behind. The outlet's next document teaches it again."""
        self.sites.pop(_parts(key)[0], None)

    def number(self, keys: list[str], aliases: Mapping[str, str]) -> dict[str, int]:
        """The outlets among credits, numbered from 0, by the credits' keys. One that is not counted is left out.

        >>> Outlets().number(["the coast post", "news.coastpost.example", "fjord times"], {})
        {'the coast post': 0, 'news.coastpost.example': 0, 'fjord times': 1}
        """
        if len(keys) <= 1:
            return dict.fromkeys(keys, 0)
        credits = sorted(set(map(_parts, keys)))
        aliased, groups = self._aliased_by(aliases), _Groups()
        spelled = {label: site for _, site, _ in reversed(credits) if site for label in labels_of(site)}
        relays = {relay for _, site, relay in credits if relay != site}
        carriers = set()
        for name, site, _ in credits:
            if not name:
                continue
            own = aliased.get(plain_name(name), plain_name(name))
            has_own_site = False
            for other in filter(None, {site, *self.sites.get(name, ())}):
                if other in aliased or (name_fits(name, other) and not _RELAY.fullmatch(other)):
                    groups.join(own, aliased.get(other, other))
                    has_own_site = True
                else:
                    carriers.add(other)
            if not has_own_site and (match := next(filter(None, map(spelled.get, spellings_in_a_host(name))), None)):
                groups.join(own, aliased.get(match, match))
        nodes = {
            key: plain_name(name) if name else site
            for key, (name, site, _) in zip(keys, map(_parts, keys), strict=True)
            if name or not (site in carriers or site in relays or _RELAY.fullmatch(site))
        }
        numbers: dict[str, int] = {}
        outlets = {key: groups.first(aliased.get(node, node)) for key, node in nodes.items()}
        return {key: numbers.setdefault(outlet, len(numbers)) for key, outlet in outlets.items()} or {keys[0]: 0}

    def _aliased_by(self, aliases: Mapping[str, str]) -> dict[str, str]:
        """For each name and site in the aliases, the one that stands for its group."""
        if aliases is not self._aliases:
            groups = _Groups()
            pairs = [[_node_of_alias(alias) for alias in pair] for pair in aliases.items()]
            for one, other in pairs:
                groups.join(one, other)
            self._aliases, self._aliased = aliases, {node: groups.first(node) for pair in pairs for node in pair}
        return self._aliased


class _Groups:
    """Disjoint sets. SciPy has them, but importing it would slow every start."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}

    def first(self, node: str) -> str:
        while (parent := self._parents.get(node, node)) != node:
            self._parents[node] = self._parents.get(parent, parent)
            node = parent
        return node

    def join(self, one: str, other: str) -> None:
        self._parents[self.first(one)] = self.first(other)


@lru_cache(maxsize=16384)
def _parts(key: str) -> tuple[str, str, str]:
    """A credit's name, site and relay's site. A name that is a host is the site, wherever the link leads."""
    name, host, relay = Credit.from_key(key)
    if site := site_named(name):
        return "", site, relay and site_of(relay)
    return name, host and site_of(host), relay and site_of(relay)


def _node_of_alias(alias: str) -> str:
    return site_named(name := alias.strip().casefold()) or plain_name(name)
