"""The protocol, from the official package. It keeps no session, so any process can take any request."""

import inspect
import logging
from importlib.metadata import version
from typing import Any

from fastapi import Request, Response
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import ValidationError
from starlette.types import Message, Receive, Scope, Send

from topicwire.api.access import caller_of
from topicwire.api.mcp.answers import NOTICE, as_text
from topicwire.api.mcp.tools import TOOLS
from topicwire.api.parameters import service_of
from topicwire.api.problems import Problem, problem_of

logger = logging.getLogger(__name__)

_INSTRUCTIONS = (
    "The user's own news, grouped into stories. Use `search` for a question, `top_stories` for what matters now, and "
    f"`story` for more on one. Cite the links. {NOTICE}"
)
_ONLY_READS = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
# The API's own guard has seen `Host` and `Origin` already, and knows the operator's settings.
_GUARDED_ALREADY = TransportSecuritySettings(enable_dns_rebinding_protection=False)
_LONGEST_ERROR = 1000


async def _list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
    tools = [
        types.Tool(
            name=name,
            description=inspect.getdoc(tool),
            input_schema={key: value for key, value in tool.model_json_schema().items() if key != "description"},
            annotations=_ONLY_READS,
        )
        for name, tool in TOOLS.items()
    ]
    return types.ListToolsResult(tools=tools)


async def _call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
    """A failure is an answer too, so that the assistant can read it and ask better."""
    request = context.request
    assert isinstance(request, Request)
    try:
        if call.name not in TOOLS:
            raise Problem(404, "not_found", f"there is no such tool. These exist: {', '.join(TOOLS)}")
        try:
            tool = TOOLS[call.name].model_validate(call.arguments or {})
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            raise Problem(422, "invalid_parameter", "; ".join(faults)) from None
        text, is_error = as_text(await tool.run(service_of(request), caller_of(request))), False
    except Exception as error:
        if (problem := problem_of(error)).code == "internal_error":
            logger.exception("An MCP tool failed")
        text, is_error = f"{problem.code}: {problem.as_json()['detail']}"[:_LONGEST_ERROR], True
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)


_SERVER: Server[Any] = Server(
    "topicwire",
    version=version("topicwire"),
    instructions=_INSTRUCTIONS,
    on_list_tools=_list_tools,
    on_call_tool=_call_tool,
)


class Exchange(Response):
    """Answers one request, whose body has been read."""

    def __init__(self, request_body: bytes) -> None:
        super().__init__()
        self._unread: list[Message] = [{"type": "http.request", "body": request_body}]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_again() -> Message:
            return self._unread.pop() if self._unread else await receive()

        manager = StreamableHTTPSessionManager(
            _SERVER, json_response=True, stateless=True, security_settings=_GUARDED_ALREADY
        )
        async with manager.run():
            await manager.handle_request(scope, receive_again, send)
