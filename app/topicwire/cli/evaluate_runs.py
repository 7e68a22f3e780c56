"""The runs behind `topicwire evaluate`. Each is what `detect --final` would do."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from topicwire.cli.detection_run import DetectionRun
from topicwire.cli.output.progress import with_progress
from topicwire.detection.models.base import threshold_of
from topicwire.detection.models.choice import MODELS
from topicwire.domain.document import Document
from topicwire.domain.settings import StreamSettings
from topicwire.evaluation.comparison import Comparison, ModelResult
from topicwire.evaluation.scorecard import Run, Scorecard, score_both_levels
from topicwire.evaluation.thresholds import best_threshold
from topicwire.text.embedding import Embedding

# Enough to load the compiled code and the word lists, which would count against the first model's time.
_WARM_UP_DOCUMENTS = 50


@dataclass(frozen=True, slots=True)
class LabelledStream:
    """Documents in time order, and the true story of those that have one, by id. `weights` are for dpm."""

    documents: Sequence[Document]
    stories: Mapping[str, str]
    weights: bytes | None = None
    embeddings: Mapping[str, Embedding] | None = None
    storylines: Mapping[str, str] = field(default_factory=dict)

    def compare(self, choices: Sequence[StreamSettings], *, suggest: bool) -> Comparison:
        results = [self._result(settings, suggest) for settings in choices]
        return Comparison(len(self.documents), list(self.stories.values()), results)

    def score(self, settings: StreamSettings) -> Scorecard:
        return score_both_levels(self._run(self.documents, settings), self.stories, self.storylines)

    def _result(self, settings: StreamSettings, suggest: bool) -> ModelResult:
        self._run(self.documents[:_WARM_UP_DOCUMENTS], settings)
        card_at = cache(lambda threshold: self.score(settings.model_copy(update={"threshold": threshold})))
        start = threshold_of(MODELS[settings.model], settings)
        card = card_at(start)
        return ModelResult(card, card_at(best_threshold(lambda at: card_at(at).final_f1, start)) if suggest else None)

    def _run(self, documents: Sequence[Document], settings: StreamSettings) -> Run:
        threshold = threshold_of(MODELS[settings.model], settings)
        began = time.perf_counter()
        counted = with_progress(documents, f"{settings.model} at {threshold:g}")
        weights = self.weights if settings.model == "dpm" else None
        run = DetectionRun(settings, live=False, weights=weights, embeddings=self.embeddings)
        answers = list(run.final_answers(counted))
        seconds = time.perf_counter() - began
        assignments, final = [answer.assignment for answer in answers], [answer.current_topic_id for answer in answers]
        return Run(
            settings.model, threshold, assignments, final, seconds, [answer.current_storyline_id for answer in answers]
        )
