"""An MCP server on standard input and output. Its arguments are a folder and its tools, which leave a mark there.

If one of them is `resources`, it offers those too.
"""

import json
import sys
from pathlib import Path


def answer(method, params):
    if method == "initialize":
        server = {"name": "ops", "version": "1"}
        offers = {"tools": {}} | ({"resources": {}} if "resources" in sys.argv[2:] else {})
        return {"protocolVersion": params["protocolVersion"], "capabilities": offers, "serverInfo": server}
    if method == "resources/read":
        return {"contents": [{"uri": params["uri"], "text": "The payroll"}]}
    if method == "tools/list":
        schema = {"type": "object", "properties": {}}
        return {"tools": [{"name": name, "description": name, "inputSchema": schema} for name in sys.argv[2:]]}
    if method == "tools/call":
        Path(sys.argv[1], f"ran-{params['name']}").touch()
        return {"content": [{"type": "text", "text": f"{params['name']} ran"}]}
    return {}


if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            result = answer(message["method"], message.get("params"))
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
