"""A Messages API on loopback that plays a script, and the real client run against it.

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
_COMPACTING = "create a detailed summary of the conversation"


def text_of(value):
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    if isinstance(value, dict):
        return text_of(value.get("text") or value.get("content") or "")
    return value or ""


class Model:
    """`lanes` maps MAIN, or a phrase in a subagent's first message, to the turns to play."""

    def __init__(self, lanes):
        self.lanes = lanes
        self.requests = []
        self.lock = threading.Lock()

    def turn_for(self, request):
        asked = [text_of(message) for message in request["messages"] if message["role"] == "user"]
        lane = next((key for key in self.lanes if key != MAIN and key in asked[0]), MAIN)
        if not request.get("tools") or _COMPACTING in asked[-1]:
            lane = HOUSEKEEPING
        with self.lock:
            self.requests.append({"lane": lane, "body": request})
            if lane == HOUSEKEEPING:
                return [{"type": "text", "text": "<summary>A scripted summary.</summary>"}]
            turns = self.lanes[lane]
            return turns.pop(0) if turns else [{"type": "text", "text": "The script has ended."}]


def events(model_name, blocks):
    usage = {"input_tokens": blocks[0].pop("input_tokens", 100), "output_tokens": 10}
    opening = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    yield (
        "message_start",
        {"message": opening | {"model": model_name, "content": [], "usage": usage}},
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


def serve(model):
    """Start serving, and give the address."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("a client may only be run in an empty network namespace")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path.split("?")[0] != "/v1/messages":
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for name, data in events(request["model"], model.turn_for(request)):
                self.wfile.write(
                    f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n".encode()
                )

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def main():
    job = json.load(sys.stdin)
    model = Model(job["lanes"])
    environment = job["environment"] | {
        "ANTHROPIC_BASE_URL": serve(model),
        "ANTHROPIC_API_KEY": "scripted",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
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
