"""A server with OpenAI's `/v1/embeddings`, such as Ollama or vLLM."""

from collections.abc import Sequence

import httpx
from pydantic import BaseModel, HttpUrl, SecretStr, ValidationError

from topicwire.encoders.encoder import REFERENCE_TEXTS, EncoderError, EncoderModel, UnusableEncoder

_LONGEST_RETRY_SECONDS = 60
# What servers answer to more texts than they take at once, or to one text that they cannot take. Several take only
# 32 texts, or 10. Ollama answers 400 to a text that is too long for its model, and 500 to one whose vector has a NaN.
_MAYBE_THE_TEXTS = (400, 413, 422, 500)


class EncoderServer(EncoderModel):
    """`url` is the whole address, up to `/v1/embeddings`."""

    url: HttpUrl
    api_key: SecretStr | None = None


class _Item(BaseModel):
    index: int = 0
    embedding: list[float | None]  # NaN is written as null.


class _Answer(BaseModel):
    data: list[_Item]


class RemoteEncoder:
    """Only an operator names the server, so it may be on a private network."""

    def __init__(self, server: EncoderServer, seconds: float) -> None:
        self._server = server
        headers = {"Authorization": f"Bearer {server.api_key.get_secret_value()}"} if server.api_key else {}
        self._client = httpx.Client(headers=headers, timeout=seconds)
        self._most_texts: int | None = None

    def encode(self, texts: Sequence[str]) -> Sequence[object]:
        """A request that fails is halved, down to the text at fault, unless a text that is known to be good fails too.

        A smaller size is remembered only if all the texts got through, and the server had no fault of its own.
        """
        vectors: list[object] = []
        size = asked = min(self._most_texts or len(texts), len(texts))
        is_up = has_refused = has_erred = False
        while len(vectors) < len(texts):
            part = texts[len(vectors) : len(vectors) + size]
            response = self._post(part)
            if response.status_code not in _MAYBE_THE_TEXTS:
                if len(found := self._vectors(response)) != len(part):
                    raise EncoderError("it did not give one vector for each text")
                vectors += found
                size = min(2 * size, asked) if has_refused else size
                continue
            has_erred |= response.is_server_error
            if not is_up or len(part) == 1:
                is_up = bool(self._vectors(self._post(REFERENCE_TEXTS[:1])))
            if len(part) == 1:
                vectors.append(None)
                has_refused = True
            size = (len(part) + 1) // 2
        if size < asked and not has_refused and not has_erred:
            self._most_texts = size
        return vectors

    def _post(self, texts: Sequence[str]) -> httpx.Response:
        try:
            return self._client.post(str(self._server.url), json={"model": self._server.model, "input": list(texts)})
        except httpx.HTTPError as error:
            raise EncoderError(f"its server did not answer ({type(error).__name__})") from error

    def _vectors(self, response: httpx.Response) -> list[list[float | None]]:
        if not response.is_success:
            raise self._refusal(response)
        try:
            items = _Answer.model_validate_json(response.content).data
        except ValidationError:
            raise EncoderError("its server's answer is not a list of embeddings") from None
        return [item.embedding for item in sorted(items, key=lambda item: item.index)]

    def _refusal(self, response: httpx.Response) -> EncoderError:
        cause, wait = f"its server answered with status {response.status_code}", response.headers.get("retry-after", "")
        if response.status_code in (401, 403):
            return UnusableEncoder(f"{cause}: check the `api_key` in TOPICWIRE_ENCODERS")
        if response.status_code == 404:
            advice = f"On Ollama, run `ollama pull {self._server.model}`"
            return UnusableEncoder(f"{cause}: check the `url` and the `model` in TOPICWIRE_ENCODERS. {advice}")
        return EncoderError(cause, min(float(wait), _LONGEST_RETRY_SECONDS) if wait.isdecimal() else 0)
