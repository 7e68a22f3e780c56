"""Runs every model on the demo week, so that an image starts with its kernels compiled."""

from datetime import UTC, datetime
from typing import get_args
from zoneinfo import ZoneInfo

from topicwire import AnalysisOptions, Detector, StreamSettings, analyze
from topicwire.domain.analysis import AnalysisModel
from topicwire.domain.settings import ModelName
from topicwire.service.process.warm_up import warm_up
from topicwire.sources.demo import DemoWeek
from topicwire.sources.records import parse_document

documents = [parse_document(record, ZoneInfo("UTC")) for record in DemoWeek().ending(datetime.now(UTC))]

warm_up()
for model in get_args(ModelName):
    detector = Detector(StreamSettings(model=model))
    for document in documents:
        detector.assign(document)
    Detector.load(detector.save()).recluster()
    detector.match(documents[0])
for model in get_args(AnalysisModel):
    analyze(documents, AnalysisOptions(model=model)).transform(documents)
