"""Embeddings for benchmarks. Each text is encoded once, and its vector is kept in a folder."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import xxhash

from topicwire.encoders.local import MULTILINGUAL, LocalEncoder

_encoder = cache(LocalEncoder)


def vectors_of(texts: Sequence[str], folder: Path, model: str = MULTILINGUAL) -> list[np.ndarray]:
    keys = [xxhash.xxh3_64_intdigest(text.encode()) for text in texts]
    if model == "random":
        return [np.random.default_rng(key).normal(size=384) for key in keys]
    known = _saved(path := folder / f"{Path(model).name}.npz")
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        known.update(zip(new, np.array(_encoder(model).encode(list(new.values())), np.float16), strict=True))
        folder.mkdir(exist_ok=True)
        np.savez(path, keys=np.array(list(known), np.uint64), vectors=np.array(list(known.values())))
    return [known[key] for key in keys]


@cache
def _saved(path: Path) -> dict[int, np.ndarray]:
    if not path.exists():
        return {}
    with np.load(path) as saved:
        return dict(zip(saved["keys"].tolist(), saved["vectors"], strict=True))
