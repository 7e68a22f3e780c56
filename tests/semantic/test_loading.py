"""A local model that takes longer to load than a post may wait for its vector."""

import time

import numpy as np
import pytest

from topicwire import Document
from topicwire.encoders.catalogue import Catalogue, EncoderConfig
from topicwire.encoders.local import LocalEncoder


@pytest.mark.anyio
async def test_the_first_post_after_a_restart_waits_for_the_model(monkeypatch):
    def encode(_, texts):
        time.sleep(0.2)
        return np.random.default_rng(0).normal(size=(len(texts), 8))

    monkeypatch.setattr(LocalEncoder, "encode", encode)
    embedder = Catalogue(EncoderConfig(encoder_timeout_seconds=1e-6))["multilingual"]
    (first,), (second,) = [await embedder.embed_soon([Document(title="Ferry aground")]) for _ in range(2)]
    assert (len(first.vector), first.caveat, second.caveat.code) == (8, None, "encoder_failed")


def test_a_local_model_can_have_a_prompt(monkeypatch):
    asked = []
    monkeypatch.setattr(LocalEncoder, "encode", lambda _, texts: asked.extend(texts) or [[1, 2]] * len(texts))
    monkeypatch.setenv("TOPICWIRE_ENCODERS", '{"e5": {"model": "e5-small", "prompt": "query: "}}')
    (embedding,) = Catalogue(EncoderConfig())["e5"].embed([Document(title="Ferry aground")])
    assert (asked[-1], embedding.caveat) == ("query: Ferry aground", None)
