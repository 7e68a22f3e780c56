"""What the dashboard needs beyond the API. These routes are not public, and may change with it."""

from typing import Annotated, Literal

from anyio import to_thread
from fastapi import APIRouter, Query, Request

from topicwire.api.access import READ, may_write
from topicwire.api.health import warnings_of
from topicwire.api.parameters import After, StreamName, queries_of
from topicwire.api.responses import Json, JsonResponse
from topicwire.domain.page import Page
from topicwire.domain.stored_document import StoredDocument
from topicwire.text.headline import opening_sentence
from topicwire.text.markup import plain_text

router = APIRouter(prefix="/dashboard", dependencies=[READ], include_in_schema=False)

_SHOWN_FIELDS = ("id", "source", "url", "duplicate_of")
_LONGEST_TITLE = 400
_LONGEST_EXCERPT = 320
_MOST_MARKUP = 50_000


@router.get("/access")
async def get_access(request: Request) -> JsonResponse:
    return JsonResponse({"may_write": await may_write(request)})


@router.get("/warnings")
async def list_warnings(request: Request) -> JsonResponse:
    return JsonResponse({"warnings": warnings_of(request)})


@router.get("/streams/{stream}/topics/{id}/articles")
async def list_articles(
    request: Request,
    stream: StreamName,
    id: str,
    sort: Literal["newest", "oldest"] = "newest",
    limit: Annotated[int, Query(ge=1, le=50)] = 50,
    after: After = None,
) -> JsonResponse:
    """A topic's documents as a reader would see them: without markup, and each with a title and an excerpt."""
    page = await queries_of(request).topic_documents_with_text(stream, id, after, limit, sort == "newest")
    return JsonResponse(Page(await to_thread.run_sync(lambda: list(map(_article, page.items))), page.next))


def _article(document: StoredDocument) -> Json:
    title, text = (plain_text(markup[:_MOST_MARKUP]) for markup in (document.title, document.text))
    title, excerpt = _line(title.strip() or opening_sentence(text), _LONGEST_TITLE), _line(text, _LONGEST_EXCERPT)
    return {field: getattr(document, field) for field in _SHOWN_FIELDS} | {
        "title": title,
        "excerpt": "" if excerpt == title else excerpt,
        "time": document.published_at or document.received_at,
    }


def _line(text: str, longest: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= longest else line[:longest].rsplit(" ", 1)[0] + "…"
