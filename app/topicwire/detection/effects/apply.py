"""The only way in which a stream's state changes."""

from collections.abc import Iterable

from topicwire.detection.effects.changes import Changes
from topicwire.detection.effects.corrections import apply_join, apply_parting, regroup, tie_broad_topics
from topicwire.detection.effects.documents import embed_document, file_document
from topicwire.detection.effects.expiry import follow_clock, set_clock, trim_window
from topicwire.detection.effects.kinds import (
    Advanced,
    Configured,
    Described,
    Effect,
    Embedded,
    Erased,
    Filed,
    Joined,
    Linked,
    Merged,
    Moved,
    Parted,
    Placed,
    Redated,
    Regrouped,
    Retitled,
    Reviewed,
    Revised,
    Split,
    Tied,
    Titled,
    Tuned,
)
from topicwire.detection.effects.revisions import (
    erase_document,
    redate_document,
    redescribe,
    retitle_document,
    revise_document,
)
from topicwire.detection.effects.storylines import apply_link, apply_placing
from topicwire.detection.effects.topics import apply_merge, apply_move, apply_split, confirm_if_due, recount_sources
from topicwire.detection.state.stream import StreamState
from topicwire.domain.old_formats import is_broad, stored_settings, stored_weights


def apply_effects(state: StreamState, effects: Iterable[Effect]) -> Changes:
    changes = Changes()
    for effect in effects:
        _apply(state, changes, effect)
    for topic_id in changes.topics:
        if storyline := state.storylines.kept_for(topic_id):
            changes.storylines[storyline.id] = storyline
    state.put_away()
    return changes


def _apply(state: StreamState, changes: Changes, effect: Effect) -> None:
    match effect:
        case Filed():
            if effect.arrival in ("punctual", "replayed"):
                state.clock.hear(effect.time, effect.arrival == "punctual")
            # Filed first: the new day must not archive the topic that this document was just given.
            file_document(state, changes, effect)
            follow_clock(state, changes)
        case Revised():
            revise_document(state, changes, effect)
        case Redated():
            redate_document(state, changes, effect)
        case Embedded():
            embed_document(state, effect)
        case Described():
            redescribe(state, changes, effect)
        case Retitled():
            retitle_document(state, changes, effect)
        case Advanced():
            set_clock(state, changes, effect.time)
        case Configured():
            _configure(state, changes, effect)
        case Tuned():
            state.tuned = stored_weights(effect.weights)
        case Merged():
            apply_merge(state, changes, effect)
        case Split():
            apply_split(state, changes, effect)
        case Joined():
            apply_join(state, changes, effect)
        case Parted():
            apply_parting(state, changes, effect)
        case Regrouped():
            regroup(state, changes)
        case Tied():
            tie_broad_topics(state, changes)
        case Linked():
            apply_link(state, changes, effect)
        case Placed():
            apply_placing(state, changes, effect)
        case Titled():
            (topic := state.topics_by_id[effect.topic_id]).title = effect.title
            changes.touch(topic)
        case Moved():
            apply_move(state, changes, effect)
        case Reviewed():
            state.reviewed = max(state.reviewed, min(effect.documents, state.filed))
        case Erased():
            erase_document(state, changes, effect)


def _configure(state: StreamState, changes: Changes, effect: Configured) -> None:
    old, state.settings = state.settings, stored_settings(effect.settings)
    state.was_broad = is_broad(effect.settings, otherwise=state.was_broad)
    if state.settings.source_aliases != old.source_aliases:
        recount_sources(state, changes)
    if state.settings.encoder != old.encoder:
        state.embeddings = None
    if not effect.at_once:
        return
    if state.settings.window_days < old.window_days or state.settings.revive_days < old.revive_days:
        trim_window(state, changes)
    if state.settings.confirm_sources < old.confirm_sources:
        for topic in sorted(state.topics.values(), key=lambda topic: topic.first_seen):
            if topic.status == "active" and not topic.confirmed:
                confirm_if_due(state, changes, topic)
                if topic.confirmed:
                    changes.touch(topic)
