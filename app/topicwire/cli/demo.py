"""`serve --demo`."""

import logging
from datetime import UTC, datetime

from topicwire.service.errors import NotFound
from topicwire.service.service import Service
from topicwire.sources.demo import DemoWeek

logger = logging.getLogger(__name__)

_STREAM = "demo"


async def replay_demo(service: Service) -> None:
    """Post the invented week so that it ends now. A later start sends the same dates, which changes nothing."""
    logger.info("Loading the demo")
    week = DemoWeek()
    try:
        first = await service.queries.document(_STREAM, week.first_id)
        assert first.published_at
        records = week.starting(first.published_at)
    except NotFound:
        records = week.ending(datetime.now(UTC).replace(microsecond=0))
    await service.ingest_batch(_STREAM, records)
    logger.info("The stream '%s' holds %d invented articles", _STREAM, len(records))
