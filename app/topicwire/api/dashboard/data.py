"""What the dashboard needs beyond the API. These routes are not public, and may change with it."""

import re
from typing import Annotated, Literal

from anyio import to_thread
from fastapi import APIRouter, Query, Request

from topicwire.api.access import ANY_KEY, READ, caller_of
from topicwire.api.parameters import After, CommaSeparated, StreamName, queries_of, service_of
from topicwire.api.responses import Json, JsonResponse
from topicwire.api.routes.health import warnings_of
from topicwire.domain.page import Page
from topicwire.domain.search import FoundDocument
from topicwire.domain.stored_document import ListedDocument, StoredDocument
from topicwire.service.reading.topics import Original
from topicwire.text.headline import opening_sentence
from topicwire.text.markup import plain_text

router = APIRouter(prefix="/dashboard", include_in_schema=False)

_SHOWN_FIELDS = ("id", "source", "url", "duplicate_of")
_LONGEST_TITLE = 400
_LONGEST_EXCERPT = 320
_MOST_MARKUP = 50_000
_INDENT = re.compile(r"\n[ \t]{2}")


@router.get("/access", dependencies=[ANY_KEY])
async def get_access(request: Request) -> JsonResponse:
    caller = caller_of(request)
    return JsonResponse({"may_write": caller.may_write, "streams": caller.grant.streams if caller.grant else ["*"]})


@router.get("/warnings", dependencies=[ANY_KEY])
async def list_warnings(request: Request) -> JsonResponse:
    return JsonResponse({"warnings": warnings_of(request)})


@router.get("/streams/{stream}/topics/{id}/articles", dependencies=[READ])
async def list_articles(
    request: Request,
    stream: StreamName,
    id: str,
    sort: Literal["newest", "oldest"] = "newest",
    limit: Annotated[int, Query(ge=1, le=50)] = 50,
    after: After = None,
) -> JsonResponse:
    """A topic's documents as a reader would see them: without markup, and each with an excerpt and its copies."""
    page = await queries_of(request).topic_originals(stream, id, after, limit, sort == "newest")
    return JsonResponse(Page(await to_thread.run_sync(lambda: list(map(_with_copies, page.items))), page.next))


@router.get("/streams/{stream}/storyline-titles", dependencies=[READ])
async def get_storyline_titles(
    request: Request, stream: StreamName, ids: Annotated[list[str], CommaSeparated, Query(max_length=100)]
) -> JsonResponse:
    return JsonResponse(await queries_of(request).storyline_titles(stream, ids))


@router.get("/streams/{stream}/article", dependencies=[READ])
async def get_article(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """A document with its whole text, in paragraphs."""
    document = await queries_of(request).document(stream, id)
    return JsonResponse(
        await to_thread.run_sync(lambda: _article(document) | {"paragraphs": _paragraphs(document.text)})
    )


@router.get("/streams/{stream}/present", dependencies=[READ])
async def get_present(request: Request, stream: StreamName) -> JsonResponse:
    """What "a week ago" counts from: now, or the end of a replay."""
    return JsonResponse({"present": (await service_of(request).archive.record(stream)).present})


def result_of(found: FoundDocument) -> Json:
    match = {"snippet": found.snippet, "highlights": found.highlights, "topic_id": found.current_topic_id}
    return _heading(found, _title(found)) | match | {"is_about": found.is_about}


def _paragraphs(markup: str) -> list[str]:
    """Wire copy breaks its lines at a fixed width, and indents each paragraph.

    >>> _paragraphs("A ferry ran\\naground.\\n   All are safe."), _paragraphs("<p>One</p><p>Two</p>")
    (['A ferry ran aground.', 'All are safe.'], ['One', 'Two'])
    """
    text = plain_text(markup)
    is_wrapped = "</" not in markup and _INDENT.search(text)
    parts = _INDENT.split(text) if is_wrapped else text.splitlines()
    return [" ".join(part.split()) for part in parts if part.strip()]


def _article(document: StoredDocument) -> Json:
    text = plain_text(document.text[:_MOST_MARKUP])
    title, excerpt = _title(document) or _line(opening_sentence(text), _LONGEST_TITLE), _line(text, _LONGEST_EXCERPT)
    return _heading(document, title) | {"excerpt": "" if excerpt == title else excerpt}


def _with_copies(original: Original) -> Json:
    article = _article(original.document)
    copies = [_heading(copy, _title(copy) or article["title"]) for copy in original.copies]
    return article | {"copies": copies, "copy_count": original.copy_count}


def _heading(document: ListedDocument | FoundDocument, title: str) -> Json:
    return {field: getattr(document, field) for field in _SHOWN_FIELDS} | {"title": title, "time": document.counted_at}


def _title(document: ListedDocument | FoundDocument) -> str:
    return _line(plain_text(document.title[:_MOST_MARKUP]), _LONGEST_TITLE)


def _line(text: str, longest: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= longest else line[:longest].rsplit(" ", 1)[0] + "…"
