"""A client of a running service. The names below are public."""

from topicwire.client.client import Client
from topicwire.client.errors import ServiceError
from topicwire.client.subscription import Event, Subscription
from topicwire.domain.briefing import Briefing, BriefingItem
from topicwire.domain.burst import Burst
from topicwire.domain.channel import Channel
from topicwire.domain.coverage import Coverage, CoverageItem
from topicwire.domain.feed import Feed
from topicwire.domain.job import Job
from topicwire.domain.schedule import Schedule
from topicwire.domain.search import FoundDocument, FoundTopic, SearchPage
from topicwire.domain.stored_document import ListedDocument, StoredDocument
from topicwire.domain.storyline import Storyline
from topicwire.domain.stream_key import NewStreamKey, StreamKey
from topicwire.domain.tuning import TunedWeights, Tuning, TuningReport
from topicwire.domain.watch import Watch, WatchPreview
from topicwire.domain.webhook import Delivery, MissedEvent, NewWebhook, Webhook

__all__ = [
    "Briefing",
    "BriefingItem",
    "Burst",
    "Channel",
    "Client",
    "Coverage",
    "CoverageItem",
    "Delivery",
    "Event",
    "Feed",
    "FoundDocument",
    "FoundTopic",
    "Job",
    "ListedDocument",
    "MissedEvent",
    "NewStreamKey",
    "NewWebhook",
    "Schedule",
    "SearchPage",
    "ServiceError",
    "StoredDocument",
    "Storyline",
    "StreamKey",
    "Subscription",
    "TunedWeights",
    "Tuning",
    "TuningReport",
    "Watch",
    "WatchPreview",
    "Webhook",
]
