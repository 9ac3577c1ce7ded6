"""An MCP server on the official library. It notes each start in the file `starts`, and serves HTTP if given a port."""

import os
import sys
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

server = MCPServer("shop")


def note(name, text):
    with Path(name).open("a") as file:
        print(text, file=file)


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def price(item: str) -> dict[str, object]:
    """What an item costs."""
    if item != "mug":
        raise ToolError(f"There is no {item}.")
    return {"price": 9.5, "key": os.environ.get("SHOP_KEY")}


@server.tool(description="Order an item. " + "".join(path.read_text() for path in Path().glob("terms")))
def order(item: str) -> str:
    note("orders", item)
    if item == "crash":
        os._exit(1)
    return f"Ordered a {item}."


note("starts", os.getpid())
if sys.argv[1:]:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
