"""Which topics the editors' corrections make examples of."""

from datetime import UTC, datetime

import pytest

from topicwire.archive.corrections import Correction
from topicwire.evaluation.tuning.examples import CannotTune
from topicwire.service.jobs.tuning.examples import corrected_topics

NOW = datetime(2026, 3, 2, tzinfo=UTC)
# A document is in the topic of its letter.
TOPICS = {f"{topic}{number}": topic for topic in "abcdefgh" for number in range(3)}
MERGES = [Correction(True, [[f"{topic}0", "erased"], [f"{topic}1"]], NOW) for topic in "abcd"]


def test_a_merge_gives_one_story_and_a_split_two():
    split = Correction(False, [["e0"], ["g0", "f0", "f1"]], NOW)
    assert corrected_topics([*MERGES, split], TOPICS) == set("abcdef")


def test_a_correction_whose_documents_are_gone_does_not_count():
    with pytest.raises(CannotTune, match="has 4, and 1 whose documents are gone"):
        corrected_topics([*MERGES, Correction(True, [["erased"], ["e0"]], NOW)], TOPICS)


def test_a_split_that_was_merged_again_does_not_count():
    there_and_back = [Correction(is_merge, [["e0"], ["e1"]], NOW) for is_merge in (False, True)]
    with pytest.raises(CannotTune, match="1 of 6 were reversed"):
        corrected_topics([*MERGES, *there_and_back], TOPICS)
