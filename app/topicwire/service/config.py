"""How one server process is set up. Every field is also a `TOPICWIRE_*` variable."""

import json
import re
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, PositiveInt, model_validator
from pydantic_settings import NoDecode, SettingsConfigDict

from topicwire.encoders.catalogue import EncoderConfig
from topicwire.store.journal import MOST_OUTBOX_BYTES
from topicwire.store.redis.clients import checked_url
from topicwire.store.wall_clock import SETTLE_SECONDS

MEGABYTE = 1024 * 1024
SQLITE_SCHEME = "sqlite:///"


def _split_at_commas(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _networks(value: object) -> object:
    if not isinstance(value, str | bool):
        return value
    words = str(value).strip().lower()
    if words in ("false", "0", "no", "off"):
        return ()
    names = "0.0.0.0/0,::/0" if words in ("true", "1", "yes", "on") else words
    try:
        return [ip_network(name.strip(), strict=False) for name in names.split(",") if name.strip()]
    except ValueError:
        raise ValueError("expected true, false, or addresses and networks such as 127.0.0.1,10.2.0.0/16") from None


def _database_url(url: str) -> str:
    if url.startswith(SQLITE_SCHEME) and url != SQLITE_SCHEME and not url.endswith(":memory:") and "?" not in url:
        return url
    with suppress(ValueError):
        parts = urlsplit(url)
        # With a bare @ in the password, the driver would take the rest of it for the host.
        if (
            parts.scheme in ("postgresql", "postgres")
            and "://" in url
            and parts.port != 0
            and parts.netloc.count("@") < 2
        ):
            return url
    raise ValueError(
        "expected postgresql://user:password@host:5432/database, with the password percent-encoded, or sqlite:///file"
    )


def _channels(value: object) -> object:
    """No message quotes the value, which is full of secrets."""
    with suppress(ValueError):
        value = json.loads(value) if isinstance(value, str) else value
    if not isinstance(value, dict) or not all(isinstance(url, str) for url in value.values()):
        raise ValueError('expected a JSON object of names and Apprise URLs, such as {"phone": "ntfy://my-topic"}')
    for name, url in value.items():
        from topicwire.service.outbound.channels import is_usable

        if not re.fullmatch(r"[\w-]{1,64}", name):
            raise ValueError("a channel's name has up to 64 letters, digits, '-' and '_'")
        if not is_usable(url):
            raise ValueError(f"Apprise cannot use the URL of the channel {name!r}")
    return value


Networks = Annotated[tuple[IPv4Network | IPv6Network, ...], NoDecode, BeforeValidator(_networks)]
Delays = Annotated[tuple[PositiveFloat, ...], NoDecode, BeforeValidator(_split_at_commas)]
CommaSeparated = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_at_commas)]


class ServerConfig(EncoderConfig):
    """Where to listen, where the state is, who may call, and how much they may send."""

    model_config = SettingsConfigDict(env_prefix="TOPICWIRE_", env_ignore_empty=True, hide_input_in_errors=True)

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    data_dir: Path = Path("topicwire-data")
    redis_url: Annotated[str, AfterValidator(checked_url)] | None = Field(default=None, repr=False)
    database_url: Annotated[str, AfterValidator(_database_url)] | None = Field(default=None, repr=False)
    allow_volatile_redis: bool = False
    no_worker: bool = False
    encoder: str = "none"
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["auto", "json", "text"] = "auto"

    api_keys: CommaSeparated = Field(default=(), repr=False)
    read_keys: CommaSeparated = Field(default=(), repr=False)
    allow_unauthenticated: bool = False
    allowed_hosts: CommaSeparated = ()
    allowed_origins: CommaSeparated = ()
    allow_private_addresses: Networks = ()
    channels: Annotated[dict[str, str], NoDecode, BeforeValidator(_channels)] = Field(default={}, repr=False)

    max_document_bytes: PositiveInt = 2 * MEGABYTE
    max_batch_bytes: PositiveInt = 64 * MEGABYTE
    max_batch_documents: PositiveInt = 10_000
    max_metadata_depth: int = Field(default=32, ge=1, le=200)
    max_waiting_documents: PositiveInt = 50_000
    max_waiting_bytes: PositiveInt = 256 * MEGABYTE

    max_outbox_bytes: PositiveInt = MOST_OUTBOX_BYTES
    max_analysis_bytes: PositiveInt = 2_000_000_000
    # At most half of the tasks that a worker runs at once, so that nights and upkeep always find room.
    concurrent_analyses: int = Field(default=1, ge=0, le=7)
    job_timeout_seconds: PositiveFloat = 3600
    analysis_niceness: int = Field(default=10, ge=0, le=19)

    idle_seconds: PositiveFloat = 600
    upkeep_seconds: PositiveFloat = 5
    quiet_seconds: PositiveFloat = 900
    clock_settle_seconds: PositiveFloat = SETTLE_SECONDS
    upload_timeout_seconds: PositiveFloat = 20
    feed_timeout_seconds: PositiveFloat = 30
    feed_spacing_seconds: PositiveFloat = 1
    webhook_timeout_seconds: PositiveFloat = 15
    webhook_retry_seconds: Delays = (1, 5, 15, 60, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400)
    search_timeout_seconds: PositiveFloat = 10
    archive_purge_seconds: PositiveFloat = 86_400
    lease_seconds: PositiveFloat = 15
    snapshot_after_bytes: PositiveInt = MEGABYTE

    @property
    def has_keys(self) -> bool:
        return bool(self.api_keys or self.read_keys)

    @model_validator(mode="after")
    def _not_open_by_accident(self) -> Self:
        if not (self.has_keys or self.allow_unauthenticated or _is_loopback(self.host)):
            raise ValueError(
                f"anyone who can reach {self.host!r} could read and delete everything: set TOPICWIRE_API_KEYS, "
                "or TOPICWIRE_ALLOW_UNAUTHENTICATED=true if something else guards this server"
            )
        return self


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
