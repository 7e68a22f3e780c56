"""The HTTP application."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from topicwire.api.dashboard import data, editing, files, pictures
from topicwire.api.dashboard import search as search_pages
from topicwire.api.dashboard import watches as watch_pages
from topicwire.api.middleware.admission import Admit
from topicwire.api.middleware.foreign_pages import RefuseForeignPages
from topicwire.api.middleware.methods import AnswerHead
from topicwire.api.problems import answer_with_problems
from topicwire.api.routes import (
    analyses,
    atom,
    briefing,
    bursts,
    channels,
    corrections,
    coverage,
    documents,
    events,
    export,
    feeds,
    health,
    jobs,
    keys,
    mcp,
    metrics,
    schedules,
    search,
    storylines,
    streams,
    topics,
    tuning,
    watches,
    webhooks,
)
from topicwire.api.schemas import PROBLEMS
from topicwire.service.service import Service

_DESCRIPTION = """Post a news document and learn its topic; subscribe to a stream and hear of each new one.
A stream is created by its first document. Errors are RFC 9457 problem documents."""


def create_app(service: Service) -> FastAPI:
    app = FastAPIOffline(
        title="topicwire",
        version=version("topicwire"),
        description=_DESCRIPTION,
        redoc_url=None,  # It loads files from elsewhere.
        swagger_ui_parameters={"validatorUrl": None},
        responses=PROBLEMS,
        generate_unique_id_function=lambda route: route.name,
    )
    for resource in (
        documents,
        export,
        topics,
        storylines,
        corrections,
        bursts,
        events,
        jobs,
        analyses,
        feeds,
        webhooks,
        channels,
        schedules,
        streams,
    ):
        app.include_router(resource.router)
    app.include_router(search.router)
    app.include_router(watches.router)
    app.include_router(coverage.router)
    app.include_router(briefing.router)
    app.include_router(tuning.router)
    app.include_router(atom.router)
    app.include_router(keys.router)
    app.include_router(mcp.router)
    app.include_router(files.router)
    app.include_router(data.router)
    app.include_router(editing.router)
    app.include_router(pictures.router)
    app.include_router(search_pages.router)
    app.include_router(watch_pages.router)
    return _completed(app, service)


def create_worker_app(service: Service) -> FastAPI:
    """Only what watches a process: probes and metrics."""
    return _completed(FastAPI(openapi_url=None), service)


def _completed(app: FastAPI, service: Service) -> FastAPI:
    app.state.service = service
    app.include_router(health.router)
    app.include_router(metrics.router)
    answer_with_problems(app)
    app.add_middleware(Admit, max_bytes=service.config.max_waiting_bytes)
    if origins := service.config.allowed_origins:
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"])
    if not service.config.has_keys:
        app.add_middleware(RefuseForeignPages, config=service.config)
    app.add_middleware(metrics.TimeRequests)
    app.add_middleware(AnswerHead)
    return app
