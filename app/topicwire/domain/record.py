"""A document or a finished topic, as it passes between Redis and the archive's shelf."""

from typing import NamedTuple


class Stub(NamedTuple):
    """`name` is a document's digest or a topic's id. `version` is a checksum of the record, and its size."""

    name: str
    version: str


class Record(NamedTuple):
    """Only Redis reads `data`. A topic has the latest `arrival` of its documents, and its entries in the `rankings`."""

    name: str
    version: str
    data: bytes
    arrival: float
    rankings: list[str]

    @property
    def stub(self) -> Stub:
        return Stub(self.name, self.version)
