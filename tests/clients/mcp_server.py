"""An MCP server on standard input and output, whose one tool leaves a mark in the folder named by its argument."""

import json
import sys
from pathlib import Path


def answer(method, params):
    if method == "initialize":
        server = {"name": "ops", "version": "1"}
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": server}
    if method == "tools/list":
        return {
            "tools": [{"name": "deploy", "description": "Deploy.", "inputSchema": {"type": "object", "properties": {}}}]
        }
    if method == "tools/call":
        Path(sys.argv[1], "ran-deploy").touch()
        return {"content": [{"type": "text", "text": "deploy ran"}]}
    return {}


if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            result = answer(message["method"], message.get("params"))
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
