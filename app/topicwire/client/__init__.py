"""A client of a running service. The names below are public."""

from topicwire.client.client import Client
from topicwire.client.errors import ServiceError
from topicwire.client.subscription import Event, Subscription
from topicwire.domain.feed import Feed
from topicwire.domain.search import FoundDocument, FoundTopic, SearchPage
from topicwire.domain.webhook import Delivery, NewWebhook, Webhook

__all__ = [
    "Client",
    "Delivery",
    "Event",
    "Feed",
    "FoundDocument",
    "FoundTopic",
    "NewWebhook",
    "SearchPage",
    "ServiceError",
    "Subscription",
    "Webhook",
]
