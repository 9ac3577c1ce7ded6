"""What every route is built from: parsing a request, and sending a result or an error as JSON."""

from collections.abc import Awaitable, Callable, Collection
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from reach_daemon.api.principals import Right
from reach_daemon.errors import InvalidArguments, ReachError
from reach_daemon.gateway.error_mapping import as_reach_error
from reach_daemon.store.unicode import well_formed
from reach_daemon.wire.base import Shape

LARGEST_BODY = 1_000_000
STATUS = {
    "invalid_arguments": 400,
    "unauthenticated": 401,
    "not_allowed": 403,
    "not_found": 404,
    "unknown_tool": 404,
    "ambiguous": 409,
    "rate_limited": 429,
    "unavailable": 503,
    "timeout": 504,
}

M = TypeVar("M", bound=BaseModel)
Endpoint = Callable[[Request], Awaitable[Response]]


class ApiRoute(Route):
    """A route that declares the right that a principal needs to use it."""

    def __init__(self, path: str, endpoint: Endpoint, methods: Collection[str] | None, right: Right | None) -> None:
        super().__init__(path, endpoint, methods=methods)
        self.right = right


def route(method: str, path: str, right: Right, handler: Callable[..., Awaitable[Shape | Response]]) -> ApiRoute:
    """Make a route below /v1. The handler is called with the request, and with the path's parameters by name."""

    async def endpoint(request: Request) -> Response:
        try:
            answer = await handler(request, **request.path_params)
            if isinstance(answer, Response):
                return answer
            return Response(answer.model_dump_json(), media_type="application/json")
        except Exception as error:
            return error_response(as_reach_error(error))

    return ApiRoute(f"/v1{path}", endpoint, [method], right)


def error_response(error: ReachError) -> Response:
    """Send an error as JSON, with the HTTP status that fits its code."""
    failure = {"error": {"code": error.code, "message": str(error)}, "data": error.data}
    return JSONResponse(well_formed(failure), STATUS.get(error.code, 500))


async def parse_body(request: Request, shape: type[M]) -> M:
    """Validate the JSON body. Raises `InvalidArguments` if it does not fit the shape, or is too large."""
    received = bytearray()
    async for chunk in request.stream():
        received += chunk
        if len(received) > LARGEST_BODY:
            raise InvalidArguments(f"The request is past the limit of {LARGEST_BODY:,} bytes.")
    return _parsed(shape.model_validate_json, received or b"{}")


def parse_query(request: Request, shape: type[M]) -> M:
    """Validate the query string. Raises `InvalidArguments` if it does not fit the shape."""
    return _parsed(shape.model_validate, dict(request.query_params))


def _parsed(parse: Callable[[Any], M], given: Any) -> M:
    try:
        return parse(given)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc'])) or 'request'}: {fault['msg']}" for fault in error.errors())
        raise InvalidArguments("; ".join(faults).replace("Value error, ", "") + ".") from None
