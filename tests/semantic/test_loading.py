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
