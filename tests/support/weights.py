"""Weights that are wrong on purpose, so that tests of tuning do not depend on how the shipped ones were fitted."""

import json

from topicwire.detection.scoring.tuned import dump_weights, named_weights
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS
from topicwire.evaluation.fitting.procedure import widened, widened_meaning


def weights_file(log_odds):
    return dump_weights(named_weights(widened(SHIPPED_WEIGHTS, log_odds)))


def meaning_file(log_odds):
    return dump_weights(named_weights(widened_meaning(SHIPPED_WEIGHTS, log_odds)))


# With these, every document but a copy starts a topic.
LONELY = weights_file(-50)


def old_weights_file(log_odds, granularity):
    return json.dumps(json.loads(weights_file(log_odds)) | {"granularity": granularity}).encode()
