"""The two judges that an engine is given. Fitting gives it ones that take notes."""

from typing import NamedTuple, Self

from topicwire.detection.linking.judge import StorylineJudge
from topicwire.detection.recluster.pairs import PairJudge
from topicwire.detection.scoring.weights import Weights


class Judges(NamedTuple):
    pairs: PairJudge
    storylines: StorylineJudge

    @classmethod
    def of(cls, weights: Weights) -> Self:
        return cls(PairJudge(weights), StorylineJudge(weights))
