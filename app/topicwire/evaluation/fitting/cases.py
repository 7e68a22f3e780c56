"""What a run faced, and what the labels say of it. The networks are fitted to these."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.scoring.network import Network
from topicwire.evaluation.fitting.logit import Choices, Floats


@dataclass(frozen=True, slots=True)
class Cases:
    """A case is one probe with its candidates. Each has an entry in `starts` and in `stories`, which it is about.

    The other arrays have a row for each candidate. A target is the chance that the model should give it, and a stake
    is how much that matters. If the cases are *exclusive*, one candidate at most is chosen, and all have one stake.
    """

    features: NDArray[np.float32]
    targets: Floats
    stakes: Floats
    starts: NDArray[np.int64]
    stories: list[str]
    is_exclusive: bool

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.starts, append=len(self.targets))

    def only(self, places: list[int]) -> "Cases":
        """Some of the cases, in their order."""
        is_kept = np.isin(np.arange(len(self.starts)), places)
        rows, sizes = np.repeat(is_kept, self.sizes), self.sizes[is_kept]
        arrays = self.features[rows], self.targets[rows], self.stakes[rows], sizes.cumsum() - sizes
        return Cases(*arrays, [self.stories[place] for place in places], self.is_exclusive)

    def choices(self, network: Network | None = None) -> Choices:
        """For a linear fit: to the features, or to the units that a network makes of them."""
        features = self.features.astype(np.float64)
        if network and len(self.starts):
            features = np.concatenate([network.units(case) for case in np.split(self.features, self.starts[1:])])
        starts = self.starts if self.is_exclusive else np.arange(len(self.targets))
        return Choices(features, self.targets, starts, self.stakes[starts])


def joined(parts: Sequence[Cases]) -> Cases:
    """The cases of several runs, as one."""
    features, targets, stakes, sizes = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("features", "targets", "stakes", "sizes")
    )
    stories = [story for part in parts for story in part.stories]
    return Cases(features, targets, stakes, sizes.cumsum() - sizes, stories, parts[0].is_exclusive)


class CaseNotes:
    """Collects cases."""

    def __init__(self, width: int, is_exclusive: bool = False) -> None:
        self._features: list[NDArray[np.float32]] = [np.empty((0, width), np.float32)]
        self._targets: list[float] = []
        self._stakes: list[float] = []
        self._starts: list[int] = []
        self._stories: list[str] = []
        self._is_exclusive = is_exclusive

    def add(self, features: NDArray[np.floating], targets: list[float], stakes: list[float], story: str) -> None:
        if any(stakes):
            self._starts.append(len(self._targets))
            self._features.append(features.astype(np.float32))
            self._targets += targets
            self._stakes += stakes
            self._stories.append(story)

    def cases(self) -> Cases:
        arrays = np.array(self._targets), np.array(self._stakes), np.array(self._starts, np.int64)
        return Cases(np.concatenate(self._features), *arrays, self._stories, self._is_exclusive)
