"""A sentence-transformers model in this process."""

import sys
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

from topicwire.encoders.embedder import Embedder, EncodingEmbedder, GivenEmbedder
from topicwire.encoders.encoder import UnusableEncoder

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MOST_TOKENS = 64


class LocalEncoder:
    """`model` is a name on the Hugging Face hub, or a folder. It is loaded, and if need be downloaded, on first use."""

    def __init__(self, model: str) -> None:
        self._name = MULTILINGUAL if model == "multilingual" else model

    def encode(self, texts: Sequence[str]) -> Sequence[object]:
        return list(self._model.encode(list(texts), batch_size=16, show_progress_bar=False))

    @cached_property
    def _model(self) -> Any:
        try:
            from sentence_transformers import SentenceTransformer
            from transformers.utils.logging import disable_progress_bar
        except ImportError:
            raise UnusableEncoder(
                "a local encoder needs the extra `semantic`. In topicwire's folder, run `make semantic`, "
                f"or `{sys.executable} -m pip install '.[semantic]'`"
            ) from None
        if not sys.stderr.isatty():
            disable_progress_bar()  # It would break the log's lines of JSON.
        try:
            model = SentenceTransformer(self._name)
        except Exception as error:  # Each of the libraries underneath has its own kinds.
            raise UnusableEncoder(
                f"the model {self._name!r} cannot be loaded ({type(error).__name__}). "
                f"Check its name or folder, or fetch it with `hf download {self._name}`"
            ) from error
        model.max_seq_length = min(model.max_seq_length or MOST_TOKENS, MOST_TOKENS)
        return model


@cache
def embedder_in_process(name: str) -> Embedder:
    """For `given`, `multilingual`, or any model's name or folder. A process loads each model once."""
    return GivenEmbedder() if name == "given" else EncodingEmbedder(LocalEncoder(name))
