"""Short hashes that stand for ids, which may be long URLs and must be erasable."""

from base64 import urlsafe_b64encode
from hashlib import blake2b

DIGEST_LENGTH = 22


def digest(data: bytes) -> str:
    return urlsafe_b64encode(blake2b(data, digest_size=16).digest())[:DIGEST_LENGTH].decode()


def id_digest(document_id: str) -> str:
    return digest(document_id.encode())


def erased_id(its_digest: str) -> str:
    """What events and copies call a document once it is gone."""
    return f"erased:{its_digest}"
