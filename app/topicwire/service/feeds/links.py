"""Items that come back under a new id, known by their link."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from xxhash import xxh3_64_hexdigest

from topicwire.domain.addresses import is_page, without_tracking
from topicwire.domain.document import Document

_MOST_UNLISTED_LINKS = 200


@dataclass(slots=True)
class Links:
    """What a feed's polls have shown.

    `owners` gives a link's hash the id of its document, or None if the feed gives that link to many items.
    `aliases` gives an item's own id the id that it is stored under, where the two differ.
    """

    owners: dict[str, str | None] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)

    def follow(self, items: Sequence[Document], was_listed: Callable[[str], bool]) -> None:
        """Learn from the items that the feed lists now."""
        links = {item.id: _link_of(item) for item in items}
        uses = Counter(links.values())
        self.aliases = {own: id for own, id in self.aliases.items() if own in links and id not in links}
        taken = {*links, *self.aliases.values()}
        owners: dict[str, str | None] = {}
        for own, link in links.items():
            if link is None:
                continue
            owner = self.owners.get(link, own) if uses[link] == 1 else None
            if owner and owner not in taken and own not in self.aliases and not was_listed(own):
                self.aliases[own] = owner
                taken.add(owner)
            owners[link] = owner and self.aliases.get(own, own)
        unlisted = [(link, owner) for link, owner in self.owners.items() if link not in owners]
        self.owners = owners | dict(unlisted[:_MOST_UNLISTED_LINKS])


def _link_of(item: Document) -> str | None:
    """The same over http and https, and whatever is added to track readers."""
    if not item.url or not is_page(item.url):
        return None
    try:
        parts = urlsplit(without_tracking(item.url))
    except ValueError:  # such as a bracket in the host
        return None
    return xxh3_64_hexdigest(
        parts._replace(scheme="https" if parts.scheme == "http" else parts.scheme).geturl().encode()
    )
