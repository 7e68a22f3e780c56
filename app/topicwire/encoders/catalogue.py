"""The encoders that an operator offers, by name."""

import logging
from typing import Annotated

from pydantic import PositiveFloat, StringConstraints, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from topicwire.domain.settings import STREAM_NAME_PATTERN
from topicwire.encoders.embedder import Embedder, EncodingEmbedder, GivenEmbedder
from topicwire.encoders.encoder import EncoderModel, UnusableEncoder
from topicwire.encoders.local import LocalEncoder
from topicwire.encoders.remote import EncoderServer, RemoteEncoder

logger = logging.getLogger(__name__)

_Name = Annotated[str, StringConstraints(pattern=f"^{STREAM_NAME_PATTERN}$")]
_REQUESTS_AT_ONCE = 8
# The posts that wait for a model to load would otherwise be decided without a vector.
_LOADING_SECONDS = 300


class EncoderConfig(BaseSettings):
    """Each of `encoders` is a server, a local model, or just its name or folder. Fields are `TOPICWIRE_*` variables."""

    model_config = SettingsConfigDict(env_prefix="TOPICWIRE_", env_ignore_empty=True, hide_input_in_errors=True)

    encoders: dict[_Name, EncoderServer | EncoderModel | str] = {}
    encoder_timeout_seconds: PositiveFloat = 15

    @field_validator("encoders")
    @classmethod
    def _not_reserved(cls, encoders: dict[str, EncoderModel | str]) -> dict[str, EncoderModel | str]:
        if encoders.keys() & {"none", "given"}:
            raise ValueError("the names `none` and `given` are taken")
        return encoders

    @property
    def encoder_names(self) -> list[str]:
        """What a stream can choose."""
        return list(dict.fromkeys(["none", "multilingual", "given", *self.encoders]))


class Catalogue:
    """A stream's setting can only choose among these, so no caller can name a folder, a download or an address."""

    def __init__(self, config: EncoderConfig) -> None:
        seconds = config.encoder_timeout_seconds
        self._local = [name for name, source in config.encoders.items() if not isinstance(source, EncoderServer)]
        self._embedders: dict[str, Embedder] = {"given": GivenEmbedder()}
        for name, given in ({"multilingual": "multilingual"} | config.encoders).items():
            source = EncoderModel(model=given) if isinstance(given, str) else given
            if isinstance(source, EncoderServer):
                remote = RemoteEncoder(source, seconds)
                self._embedders[name] = EncodingEmbedder(remote, seconds, _REQUESTS_AT_ONCE, prompt=source.prompt)
            else:
                local = LocalEncoder(source.model)
                self._embedders[name] = EncodingEmbedder(local, seconds, 1, _LOADING_SECONDS, source.prompt)

    def load(self, needed: str) -> None:
        """Load the operator's local models, so that no post waits. Raises `UnusableEncoder` for `needed` only."""
        if needed != "none":
            logger.info("Loading the encoder %s", needed)
            self[needed].check()
        for name in self._local:
            try:
                self[name].check()
            except UnusableEncoder as error:
                logger.warning("The encoder %s cannot be used: %s", name, error)

    def __getitem__(self, name: str) -> Embedder:
        if name not in self._embedders:
            names = ", ".join(["none", *self._embedders])
            raise UnusableEncoder(f"this server has only {names}. Its operator can add others in TOPICWIRE_ENCODERS")
        return self._embedders[name]
