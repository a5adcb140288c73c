"""The three vendors' model APIs on loopback, playing a script, and a real client run against them.

Run as a program inside an empty network namespace: a job on stdin, its result on stdout.
"""

import json
import socket
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MAIN, HOUSEKEEPING = "main", "housekeeping"
PORT = 8080  # always free in a new namespace, so a client's settings can name it beforehand
_COMPACTING = "create a detailed summary of the conversation"
_LEARNING = "Below is a digest of a coding session"
_SNAPSHOT = [{"type": "text", "text": "<state_snapshot>A scripted summary.</state_snapshot>"}]
_HOLDING_TEXT = ("text", "content", "parts", "output", "error", "functionResponse", "response")


def text_of(value):
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    if isinstance(value, dict):
        return text_of([value[key] for key in _HOLDING_TEXT if value.get(key)])
    return value or ""


def messages_of(request):
    return request.get("messages") or request.get("input") or request["contents"]


class Model:
    """`lanes` maps MAIN, or a phrase in a subagent's first message, to the turns to play."""

    def __init__(self, lanes):
        self.lanes = lanes
        self.requests = []
        self.lock = threading.Lock()

    def turn_for(self, request):
        asked = [text_of(m) for m in messages_of(request) if m.get("role") == "user"]
        opening = next((a for a in asked if not a.startswith("<environment_context>")), "")
        lane = next((key for key in self.lanes if key != MAIN and key in opening), MAIN)
        if _LEARNING in asked[-1]:
            lane = next(
                (key for key in self.lanes if key != MAIN and key in asked[-1]), HOUSEKEEPING
            )
        elif not request.get("tools") or _COMPACTING in asked[-1]:
            lane = HOUSEKEEPING
        with self.lock:
            self.requests.append({"lane": lane, "body": request})
            if lane == HOUSEKEEPING and _LEARNING in asked[-1]:
                return [{"type": "text", "text": '{"memories": []}'}]
            if lane == HOUSEKEEPING:
                return [{"type": "text", "text": "<summary>A scripted summary.</summary>"}]
            turns = self.lanes[lane]
            return turns.pop(0) if turns else [{"type": "text", "text": "The script has ended."}]


def anthropic_events(request, blocks):
    usage = {"input_tokens": blocks[0].pop("input_tokens", 100), "output_tokens": 10}
    opening = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    yield (
        "message_start",
        {"message": opening | {"model": request["model"], "content": [], "usage": usage}},
    )
    for index, block in enumerate(blocks):
        if block["type"] == "tool_use":
            empty = block | {"id": f"toolu_{uuid.uuid4().hex[:24]}", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        else:
            empty, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        yield "content_block_start", {"index": index, "content_block": empty}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    reason = "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn"
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}


def openai_events(_, blocks):
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    yield "response.created", {"response": response}
    for block in blocks:
        item = {"call_id": f"call_{uuid.uuid4().hex[:24]}", "name": block.get("name")}
        if block["type"] == "text":
            content = [{"type": "output_text", "text": block["text"]}]
            item = {"type": "message", "role": "assistant", "content": content}
        elif block["name"] == "apply_patch":
            item |= {"type": "custom_tool_call", "input": block["input"]["patch"]}
        else:
            namespace, _, name = block["name"].rpartition("__")
            item |= {"type": "function_call", "name": name, "namespace": namespace or None}
            item["arguments"] = json.dumps(block["input"])
        yield "response.output_item.done", {"item": item}
    usage = {"input_tokens": blocks[0].get("input_tokens", 100), "output_tokens": 10}
    usage["total_tokens"] = sum(usage.values())
    yield "response.completed", {"response": response | {"usage": usage}}


def google_events(_, blocks):
    usage = {"promptTokenCount": blocks[0].get("input_tokens", 100)}
    parts = [
        {"text": block["text"]}
        if block["type"] == "text"
        else {"functionCall": {"name": block["name"], "args": block["input"]}}
        for block in blocks
    ]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    yield None, {"candidates": [candidate], "usageMetadata": usage}


_APIS = {
    "/v1/messages": anthropic_events,
    "/v1/responses": openai_events,
    ":streamGenerateContent": google_events,
}


def serve(model):
    """Start serving, and give the address."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("a client may only be run in an empty network namespace")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            path = self.path.split("?")[0]
            if path.endswith(":generateContent"):  # unstreamed, as when Gemini CLI compresses
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps(next(google_events(request, _SNAPSHOT))[1]).encode())
                return
            events = next((api for ending, api in _APIS.items() if path.endswith(ending)), None)
            if not events:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for name, data in events(request, model.turn_for(request)):
                label, typed = (f"event: {name}\n", {"type": name}) if name else ("", {})
                self.wfile.write(f"{label}data: {json.dumps(typed | data)}\n\n".encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def main():
    job = json.load(sys.stdin)
    model = Model(job["lanes"])
    address = serve(model)
    environment = job["environment"] | {
        "ANTHROPIC_BASE_URL": address,
        "ANTHROPIC_API_KEY": "scripted",
        "GOOGLE_GEMINI_BASE_URL": address,
        "GEMINI_API_KEY": "scripted",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "MCP_CONNECT_TIMEOUT_MS": "60000",  # a busy machine can take over the usual five seconds
    }
    done = subprocess.run(
        job["command"],
        input=job["stdin"],
        cwd=job["folder"],
        env=environment,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    result = {"status": done.returncode, "out": done.stdout, "err": done.stderr}
    unplayed = sum(map(len, model.lanes.values()))
    json.dump(result | {"requests": model.requests, "unplayed": unplayed}, sys.stdout)


if __name__ == "__main__":
    main()
