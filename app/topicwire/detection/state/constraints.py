"""What editors have said about documents: which belong together, and which apart.

Documents of which the same has been said form a *group*. Groups with one *tie* must share a topic, and groups that are
*apart* must not. A group lies in one topic. When only some of its documents move, it is divided, and both parts keep
its constraints. Documents that came after a correction are in no group, and are free.
"""

from dataclasses import dataclass, field

# Among a group's documents, stands for all that have left the window. They cannot move. No document has this id.
PAST = ""


@dataclass(slots=True)
class Group:
    """`tie` is 0 for documents that need not stay together. `apart` has the numbers of other groups."""

    number: int
    document_ids: list[str]
    tie: int = 0
    apart: list[int] = field(default_factory=list)


def are_apart(groups: list[Group], others: list[Group]) -> bool:
    numbers = {group.number for group in others}
    return any(not numbers.isdisjoint(group.apart) for group in groups)


def free_to_move(document_ids: set[str], groups: list[Group], target: list[Group]) -> set[str]:
    """Those of the documents that may go together from the topic with `groups` to the one with `target`."""
    numbers = {group.number for group in target}
    barred = {group.number for group in groups if not numbers.isdisjoint(group.apart)}
    held_ties = {g.tie for g in groups if g.number in barred or not document_ids.issuperset(g.document_ids)} - {0}
    return document_ids.difference(*(g.document_ids for g in groups if g.number in barred or g.tie in held_ties))


class Constraints:
    """All of a stream's groups by number. Each topic lists its own."""

    def __init__(self) -> None:
        self.groups: dict[int, Group] = {}
        self.last_number = 0

    def cover(self, groups: list[Group], document_ids: list[str]) -> None:
        """Add a group for those of a topic's documents that are in none."""
        known = {document_id for group in groups for document_id in group.document_ids}
        if rest := [document_id for document_id in document_ids if document_id not in known]:
            groups.append(self._open(rest))

    def take(self, groups: list[Group], document_ids: set[str]) -> list[Group]:
        """Take documents out of a topic's groups, and return them as groups with the same constraints."""
        taken = []
        for group in list(groups):
            leaving = [document_id for document_id in group.document_ids if document_id in document_ids]
            if len(leaving) == len(group.document_ids):
                groups.remove(group)
                taken.append(group)
            elif leaving:
                group.document_ids = [other for other in group.document_ids if other not in document_ids]
                taken.append(part := self._open(leaving))
                part.tie = group.tie
                self.part([part], [self.groups[number] for number in group.apart])
        return taken

    def tie(self, groups: list[Group]) -> None:
        """These belong together, whatever was said before."""
        tie, numbers = self.next_number(), {group.number for group in groups}
        for group in groups:
            group.tie, group.apart = tie, [number for number in group.apart if number not in numbers]

    def part(self, groups: list[Group], others: list[Group]) -> None:
        for these, those in ((groups, others), (others, groups)):
            for group in these:
                group.apart = sorted({*group.apart, *(other.number for other in those)})

    def forget(self, groups: list[Group]) -> None:
        for group in groups:
            for number in self.groups.pop(group.number).apart:
                self.groups[number].apart.remove(group.number)

    def next_number(self) -> int:
        self.last_number += 1
        return self.last_number

    def _open(self, document_ids: list[str]) -> Group:
        group = Group(self.next_number(), document_ids)
        self.groups[group.number] = group
        return group
