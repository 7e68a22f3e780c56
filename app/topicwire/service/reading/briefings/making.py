"""Makes a briefing from its parameters and its period."""

from datetime import datetime, timedelta

from topicwire.archive.topics import survivor_of
from topicwire.archive.view import View
from topicwire.domain.briefing import MOST_DEVELOPMENTS, BriefedWatch, Briefing, BriefingParameters
from topicwire.service.errors import EmptyPeriod
from topicwire.service.reading.briefings.choice import Choice
from topicwire.service.reading.briefings.items import item_of
from topicwire.service.reading.briefings.period import Period, Subject
from topicwire.service.reading.selection import DocumentFilter
from topicwire.service.service import Service

_PERIOD = timedelta(days=1)


async def make_briefing(
    service: Service,
    stream: str,
    parameters: BriefingParameters,
    since: datetime | None = None,
    until: datetime | None = None,
) -> Briefing:
    record = await service.archive.record(stream)
    # Taken before anything is read, so that a next briefing which begins here has whatever arrives meanwhile.
    present = record.present
    subjects = await _subjects_of(service, stream, parameters)
    times = DocumentFilter(None, since, until).in_zone(record.settings.zone)
    start, end = times.since or _day_before(times.until or present), times.until
    if end and end <= start:
        raise EmptyPeriod
    names = ", ".join(subject.name for subject in subjects) or None
    title = (parameters.title or "").strip() or (f"Briefing: {names} in {stream}" if names else f"Briefing: {stream}")

    def make(view: View, progress: float = 1) -> Briefing:
        period = Period(view, record, start, end, {survivor_of(view, id) for id in parameters.exclude})
        choice = Choice([period.stories_on(one) for one in subjects] or [period.all_stories()])
        groups, affairs = choice.groups, choice.affairs(parameters.limit)
        watches = {
            place: BriefedWatch(one.watch_id, one.name, len(groups[place]))
            for place, one in enumerate(subjects)
            if one.watch_id
        }
        # A replay's last documents are ahead of its clock.
        stories = [] if record.is_live else [story for one in affairs for story in one.stories[: 1 + MOST_DEVELOPMENTS]]
        return Briefing(
            stream=stream,
            title=title,
            subject=names,
            watches=list(watches.values()),
            since=start,
            until=end or max(present, start, *(story.documents[0].counted_at for story in stories)),
            timezone=record.settings.timezone,
            total=len(set[str]().union(*groups)),
            is_complete=progress == 1,
            language=choice.language,
            items=[
                item_of(period, one, [watches[at].id for at in one.subjects if watches], choice.language)
                for one in affairs
            ],
        )

    if subjects:
        return await service.search.read(record, [subject.query for subject in subjects], make)
    return await service.archive.read(record, make)


async def _subjects_of(service: Service, stream: str, parameters: BriefingParameters) -> list[Subject]:
    if parameters.q:
        return [Subject(parameters.q, parameters.q, parameters.match or "about")]
    watches = [await service.queries.watch(stream, id) for id in dict.fromkeys(parameters.watch)]
    return [Subject(one.name, one.query, parameters.match or one.match, one.min_sources, one.id) for one in watches]


def _day_before(time: datetime) -> datetime:
    try:
        return time - _PERIOD
    except OverflowError:
        raise EmptyPeriod from None
