"""Routes for the receivers of a stream's events."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response

from topicwire.api.access import READ, WRITE, caller_of
from topicwire.api.bodies import read_model
from topicwire.api.parameters import DEFAULT_LIMIT, After, Limit, StreamName, queries_of, service_of
from topicwire.api.responses import JsonResponse
from topicwire.api.schemas import Page, body_of
from topicwire.api.webhook_schemas import ReplayRequest, RotationRequest, WebhookChanges, WebhookRequest
from topicwire.domain.webhook import Delivery, DeliveryOutcome, MissedEvent, NewWebhook, Webhook
from topicwire.service.outbound.urls import shown_url
from topicwire.service.webhooks import attempts, management

router = APIRouter(prefix="/v1/streams/{stream}/webhooks", tags=["webhooks"])


@router.post(
    "", dependencies=[WRITE], status_code=201, response_model=NewWebhook, openapi_extra=body_of(WebhookRequest)
)
async def add_webhook(request: Request, stream: StreamName) -> JsonResponse:
    """Have the stream's events sent to a URL or a channel from now on. Only this answer holds its secret.

    For `max_age_seconds`, an event's news dates from its document's `counted_at`, or else from its topic's `last_seen`.
    With `min_sources`, a confirmation's `data` is the topic as it is when sent, and topics that already have enough
    sources are not sent.
    """
    wanted = await read_model(request, WebhookRequest)
    webhook = await management.create_webhook(
        service_of(request), stream, wanted.model_dump(exclude_unset=True), caller_of(request).grant
    )
    headers = {"Location": f"/v1/streams/{stream}/webhooks/{webhook.id}", "Cache-Control": "no-store"}
    return JsonResponse(_shown(request, webhook), 201, headers)


@router.get("", dependencies=[READ], response_model=Page[Webhook])
async def list_webhooks(
    request: Request, stream: StreamName, limit: Limit = DEFAULT_LIMIT, after: After = None
) -> JsonResponse:
    """List webhooks, oldest first. A read key sees only the host of each URL."""
    page = await queries_of(request).webhooks(stream, after, limit)
    return JsonResponse(replace(page, items=[_shown(request, webhook) for webhook in page.items]))


@router.get("/{id}", dependencies=[READ], response_model=Webhook)
async def get_webhook(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Read a webhook, with its last success and its last error."""
    return JsonResponse(_shown(request, await queries_of(request).webhook(stream, id)))


@router.patch("/{id}", dependencies=[WRITE], response_model=Webhook, openapi_extra=body_of(WebhookChanges))
async def change_webhook(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Change the fields named. With a new address, or with `enabled` as true, it is sent all that it has missed."""
    changes = (await read_model(request, WebhookChanges)).model_dump(exclude_unset=True)
    await management.change_webhook(service_of(request), stream, id, changes, caller_of(request).grant)
    return await get_webhook(request, stream, id)


@router.delete("/{id}", dependencies=[WRITE], status_code=204)
async def delete_webhook(request: Request, stream: StreamName, id: str) -> Response:
    """Delete a webhook, with its log and the events that were waiting for it."""
    await management.remove_webhook(service_of(request), stream, id)
    return Response(status_code=204)


@router.get("/{id}/deliveries", dependencies=[READ], response_model=Page[Delivery])
async def list_deliveries(
    request: Request,
    stream: StreamName,
    id: str,
    outcome: DeliveryOutcome | None = None,
    limit: Limit = DEFAULT_LIMIT,
    after: After = None,
) -> JsonResponse:
    """List the latest attempts, newest first.

    The last 1,000 are kept.
    """
    return JsonResponse(await attempts.list_attempts(service_of(request).archive, stream, id, outcome, after, limit))


@router.get("/{id}/missed", dependencies=[READ], response_model=Page[MissedEvent])
async def list_missed_events(
    request: Request, stream: StreamName, id: str, limit: Limit = DEFAULT_LIMIT, after: After = None
) -> JsonResponse:
    """List the events that wait for another attempt or were given up, oldest first."""
    return JsonResponse(await attempts.list_missed(service_of(request).archive, stream, id, after, limit))


@router.post(
    "/{id}/rotate",
    dependencies=[WRITE],
    response_model=NewWebhook,
    openapi_extra=body_of(RotationRequest),
)
async def rotate_webhook_secret(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Give a webhook a new secret, which only this answer holds. For a while, requests are signed with both.

    Up to ten earlier secrets are kept until their overlaps end. So if the answer is lost, ask again.
    """
    wanted = await read_model(request, RotationRequest)
    webhook = await management.rotate_secret(service_of(request), stream, id, wanted.overlap_seconds)
    return JsonResponse(_shown(request, webhook), headers={"Cache-Control": "no-store"})


@router.post("/{id}/ping", dependencies=[WRITE], response_model=Delivery)
async def ping_webhook(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Send a `webhook.ping` now, and answer with how that went."""
    return JsonResponse(await management.ping(service_of(request), stream, id, caller_of(request).grant))


@router.post(
    "/{id}/replay", dependencies=[WRITE], status_code=202, response_model=Webhook, openapi_extra=body_of(ReplayRequest)
)
async def replay_webhook(request: Request, stream: StreamName, id: str) -> Response:
    """Send past events again, under the ids that they had. If the webhook is paused they wait, and `notice` says so.

    `since` does not reach back before the webhook was added.
    """
    service, wanted = service_of(request), await read_model(request, ReplayRequest)
    if wanted.since:
        await management.replay_since(service, stream, id, wanted.since, caller_of(request).grant)
    else:
        await management.replay_events(service, stream, id, wanted.event_ids or (), caller_of(request).grant)
    response = await get_webhook(request, stream, id)
    response.status_code = 202
    return response


def _shown(request: Request, webhook: Webhook) -> Webhook:
    return replace(webhook, url=webhook.url and shown_url(webhook.url, in_full=caller_of(request).may_write))
