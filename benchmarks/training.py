"""Fits one of the networks of `topicwire.detection.scoring.network` to recorded cases, with PyTorch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from topicwire.detection.scoring.network import USUAL_RIVALS, Network
from topicwire.evaluation.fitting.cases import Cases

UNITS = 32
STEPS, BATCH = 2500, 256
LEARNING_RATE, WEIGHT_DECAY = 8e-3, 0.1
# In standard deviations, added to every feature. It keeps the network from leaning on the quirks of one stream.
NOISE = 0.15
_OUTLIERS = 0.001


class _Model(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second, self.last = nn.Linear(width, UNITS), nn.Linear(2 * UNITS, UNITS), nn.Linear(UNITS, 1)

    def forward(self, features: torch.Tensor, is_there: torch.Tensor) -> torch.Tensor:
        own = self.first(features).relu() * is_there[..., None]
        rivals = (own.sum(1, keepdim=True) - own) / USUAL_RIVALS
        return self.last(own + self.second(torch.cat([own, rivals], -1)).relu())[..., 0]


def trained(parts: Sequence[tuple[Cases, float]], unused: Sequence[int] = ()) -> Network:
    """A part's cases are drawn as often as its share says, whatever their number. `unused` features get no weight."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    parts = [(cases, share) for cases, share in parts if share and len(cases.starts)]
    features, targets, stakes, sizes = (
        np.concatenate([getattr(cases, name) for cases, _ in parts], dtype=np.float32)
        for name in ("features", "targets", "stakes", "sizes")
    )
    sizes = sizes.astype(np.int64)
    starts, chances = (
        sizes.cumsum() - sizes,
        np.concatenate([np.full(len(c.starts), s / len(c.starts)) for c, s in parts]),
    )
    drawn = rng.choice(len(starts), (STEPS, BATCH), p=chances / chances.sum())
    # The first and the last candidate of a case, since the likeliest ones hold the extremes.
    sample = features[np.concatenate([starts[drawn[:100]], (starts + sizes - 1)[drawn[:100]]]).ravel()]
    ranges = np.quantile(sample, [_OUTLIERS, 1 - _OUTLIERS], axis=0).astype(np.float32)
    mean, scale = sample.mean(0), 1 / (sample.std(0) + 0.02)
    scale[list(unused)] = 0
    features.clip(*ranges, out=features)
    features -= mean
    features *= scale

    model, slots = _Model(features.shape[1]), np.arange(sizes.max())
    optimiser = torch.optim.AdamW(model.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=STEPS, pct_start=0.1)
    # Drawing new noise for each step would take longer than the step.
    noise = NOISE * torch.randn(64 * BATCH, len(slots), features.shape[1])
    for cases in drawn:
        is_there = slots < sizes[cases, None]
        rows, offset = (starts[cases, None] + slots) * is_there, rng.integers(len(noise) - BATCH)
        inputs, wanted, weights, there = map(torch.from_numpy, (features[rows], targets[rows], stakes[rows], is_there))
        scores = model(inputs + noise[offset : offset + BATCH], there)
        optimiser.zero_grad()
        _loss(scores, wanted * there, weights * there, there, parts[0][0].is_exclusive).backward()
        optimiser.step()
        schedule.step()
    return _network(model, ranges, mean, scale)


def _loss(
    scores: torch.Tensor, targets: torch.Tensor, stakes: torch.Tensor, is_there: torch.Tensor, is_exclusive: bool
) -> torch.Tensor:
    if not is_exclusive:
        return functional.binary_cross_entropy_with_logits(scores, targets, stakes, reduction="sum") / BATCH
    totals = functional.pad(scores.masked_fill(~is_there, -30), (0, 1)).logsumexp(1)
    return (stakes[:, 0] * (totals - (targets * scores).sum(1))).mean()


def _network(model: _Model, ranges: np.ndarray, mean: np.ndarray, scale: np.ndarray) -> Network:
    """The scaling of the features goes into the first layer."""
    first, second, last = (
        np.vstack([layer.weight.detach().numpy().T, layer.bias.detach().numpy()])
        for layer in (model.first, model.second, model.last)
    )
    first[:-1] *= scale[:, None]
    first[-1] -= mean @ first[:-1]
    return Network(*map(np.ascontiguousarray, (ranges.T, first, second)), last[:, 0].astype(float))
