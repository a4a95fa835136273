"""The four model APIs that the clients speak: a request as the tests see it, and a reply as a stream of events."""

import json
from dataclasses import dataclass
from uuid import uuid4


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple = ()
    """Pairs of a tool's name and its arguments."""


def _nodes(value):
    yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _nodes(item)


def _text(value):
    return "\n".join(node for node in _nodes(value) if isinstance(node, str))


def _declared(tools, namespace=None):
    for tool in tools:
        if members := tool.get("functionDeclarations") or tool.get("tools"):
            yield from _declared(members, tool.get("name"))
        elif name := tool.get("function", tool.get("custom", tool)).get("name") or tool.get("type"):
            yield name, namespace


def _is_result(node):
    kinds = ("tool_result", "function_call_output", "custom_tool_call_output")
    return isinstance(node, dict) and (
        node.get("role") == "tool" or node.get("type") in kinds or "functionResponse" in node
    )


class Request:
    def __init__(self, path, body):
        self.path, self.body = path, body
        self.model = body.get("model") or path.rpartition("/")[2].partition(":")[0]
        self.text = _text(body)
        inline = [tool for item in body.get("input", ()) for tool in item.get("tools", ())]
        self.namespaces = dict(_declared([*body.get("tools", ()), *inline]))
        self.tools = set(self.namespaces)
        self.results = [_text(node) for node in _nodes(body) if _is_result(node)]


def _id():
    return f"call_{uuid4().hex}"


def _chat(request, reply):
    calls = [
        {
            "index": index,
            "id": _id(),
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        for index, (name, arguments) in enumerate(reply.calls)
    ]
    delta = {"role": "assistant", "content": reply.text} | ({"tool_calls": calls} if calls else {})
    for choice in ({"delta": delta}, {"delta": {}, "finish_reason": "tool_calls" if calls else "stop"}):
        yield {"id": "chat", "object": "chat.completion.chunk", "created": 0, "choices": [{"index": 0, **choice}]}


def _messages(request, reply):
    usage = {"input_tokens": 10, "output_tokens": 10}
    yield {"type": "message_start", "message": {"id": _id(), "role": "assistant", "content": [], "usage": usage}}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text})] if reply.text else []
    for name, arguments in reply.calls:
        opening = {"type": "tool_use", "id": _id(), "name": name, "input": {}}
        blocks.append((opening, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}))
    for index, (opening, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": opening}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if reply.calls else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(request, reply):
    content = [{"type": "output_text", "text": reply.text}]
    items = [{"type": "message", "id": _id(), "role": "assistant", "content": content}] if reply.text else []
    for name, arguments in reply.calls:
        call = {"type": "function_call", "call_id": _id(), "name": name, "arguments": json.dumps(arguments)}
        if isinstance(arguments, str):  # a tool that takes a script
            call = {"type": "custom_tool_call", "call_id": _id(), "name": name, "input": arguments}
        items.append(call | {"namespace": request.namespaces.get(name)})
    yield from ({"type": "response.output_item.done", "item": item} for item in items)
    yield {"type": "response.completed", "response": {"id": _id()}}


def _generate_content(request, reply):
    calls = reply.calls
    if not calls and "complete_task" in request.tools:  # how a Gemini child answers
        calls = [("complete_task", {"result": reply.text})]
    parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in calls] or [{"text": reply.text}]
    yield {"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": parts}}]}


_APIS = {
    "/chat/completions": _chat,
    "/messages": _messages,
    "/responses": _responses,
    ":streamGenerateContent": _generate_content,
}


def api_at(path):
    return next((api for ending, api in _APIS.items() if path.partition("?")[0].endswith(ending)), None)


def stream(request, reply):
    api = api_at(request.path)
    frames = [
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}"
        for event in api(request, reply)
    ]
    return "".join(f"{frame}\n\n" for frame in [*frames, *["data: [DONE]"] * (api is _chat)])
