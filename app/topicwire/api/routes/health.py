"""Routes for probes."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from topicwire.api.access import OPEN
from topicwire.api.parameters import service_of
from topicwire.api.responses import JsonResponse
from topicwire.api.schemas import Health

router = APIRouter(tags=["health"], dependencies=[OPEN])


class HealthWarning(BaseModel):
    """Something that stops the worker, or switches off a guarantee."""

    code: str = Field(examples=["no_worker"])
    message: str


class Readiness(Health):
    warnings: list[HealthWarning]


@router.get("/healthz", response_model=Health)
async def check_liveness() -> JsonResponse:
    """The process answers."""
    return JsonResponse({"status": "ok"})


@router.get("/readyz", response_model=Readiness)
async def check_readiness(request: Request) -> JsonResponse:
    """Redis answers too, will not evict what it is given, and lets this process's worker run. Otherwise 503."""
    await service_of(request).health.check_ready()
    return JsonResponse({"status": "ok", "warnings": warnings_of(request)})


def warnings_of(request: Request) -> list[dict[str, str]]:
    return [{"code": code, "message": message} for code, message in service_of(request).health.warnings.items()]
