"""A stand-in for OpenAI's, Anthropic's and Google's servers, on a loopback port."""

import json
import random
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4


@dataclass
class Say:
    """A scripted reply.

    Attributes:
        calls: Tool calls, each a name and its arguments. Arguments given as text are sent as is.
        tool_count: Short for one call of `random_draws`.
        id: The response's id, in place of a new one.
        index: The choice's index, in place of its position.
        used: The output tokens that the response reports.
    """

    text: str = ""
    stop: str = "stop"
    tool_count: int | None = None
    reasoning_tokens: int = 0
    tokens: dict[str, float] | None = None
    version: str | None = None
    calls: list[tuple[str, dict | str]] = field(default_factory=list)
    id: str | None = None
    index: int | None = None
    used: int = 2

    def __post_init__(self):
        if self.tool_count is not None:
            self.calls = [("random_draws", {"count": self.tool_count})]


@dataclass
class Fail:
    """A scripted HTTP error."""

    status: int
    message: str = "scripted failure"
    code: str | None = None


@dataclass
class Raw:
    """A response with status 200 and this JSON, or a dropped connection if it is None."""

    document: object = None


def coin(seed=0, p=0.5):
    rng = random.Random(seed)
    return lambda body: "yes" if rng.random() < p else "no"


def in_turn(*replies):
    """Give these replies in order, and then the last one for good."""
    left = list(replies)
    return lambda body: left.pop(0) if len(left) > 1 else left[0]


@dataclass
class Loopback:
    """Answers each request with `script(body)`: text, a `Say`, a `Fail` or a `Raw`.

    Attributes:
        models: What it lists at /v1/models.
    """

    script: object = field(default_factory=coin)
    honours_n: bool = True
    models: list = field(default_factory=list)
    requests: list = field(default_factory=list)
    served: list = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def __enter__(self):
        self.server = _Server(("127.0.0.1", 0), _Handler)
        self.server.loopback = self
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server.server_port}"

    @property
    def environment(self):
        return {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": "openai-test-secret",
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "anthropic-test-secret",
            "GOOGLE_BASE_URL": self.url,
            "GOOGLE_API_KEY": "google-test-secret",
            "GROQ_BASE_URL": self.url,
            "GROQ_API_KEY": "groq-test-secret",
            "OPENROUTER_API_KEY": "openrouter-test-secret",
            **{
                f"{name}_BASE_URL": f"{self.url}/v1"
                for name in ("VLLM", "OLLAMA", "LLAMA_CPP_PYTHON", "OPENROUTER")
            },
        }

    def fetch(self, path):
        return 200, {"object": "list", "data": self.models}

    def answer(self, path, body):
        if "/models/" in path:
            body["model"] = path.split("/models/")[1].split(":")[0]
        with self.lock:
            self.requests.append(body)
        n = body.get("n") or body.get("generationConfig", {}).get("candidateCount", 1)
        replies = [self.script(body) for _ in range(n if self.honours_n else 1)]
        replies = [Say(reply) if isinstance(reply, str) else reply for reply in replies]
        if isinstance(replies[0], Raw):
            return 200, replies[0].document
        if isinstance(failure := replies[0], Fail):
            error = {"message": failure.message, "code": failure.code, "type": "error"}
            return failure.status, {"error": error}
        with self.lock:
            self.served += [reply.text for reply in replies]
        forms = {"/responses": _responses, "/messages": _anthropic, "generateContent": _google}
        form = next((form for end, form in forms.items() if end in path), _chat)
        return 200, form(body, replies)


def _id(reply):
    return reply.id or f"id-{uuid4().hex}"


def _calls(reply):
    """Each tool call's id, name and arguments as JSON text."""
    return [
        (f"call_{uuid4().hex}", name, given if isinstance(given, str) else json.dumps(given))
        for name, given in reply.calls
    ]


def _logprobs(reply):
    top = [{"token": t, "logprob": p, "bytes": []} for t, p in (reply.tokens or {}).items()]
    return [{**top[0], "top_logprobs": top}] if top else None


def _chat(body, replies):
    def choice(index, reply):
        message = {"role": "assistant", "content": reply.text}
        if reply.calls:
            message["tool_calls"] = [
                {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}
                for id, name, arguments in _calls(reply)
            ]
        return {
            "index": index if reply.index is None else reply.index,
            "message": message,
            "finish_reason": "tool_calls" if reply.calls and reply.stop == "stop" else reply.stop,
            "logprobs": reply.tokens and {"content": _logprobs(reply)},
        }

    first = replies[0]
    usage = {"prompt_tokens": 10, "completion_tokens": first.used, "total_tokens": 10 + first.used}
    details = {"reasoning_tokens": first.reasoning_tokens}
    return {
        "id": _id(first),
        "object": "chat.completion",
        "created": 0,
        "model": first.version or f"{body['model']}-v1",
        "choices": [choice(index, reply) for index, reply in enumerate(replies)],
        "usage": usage | {"completion_tokens_details": details},
    }


def _responses(body, replies):
    reply = replies[0]
    text = {"type": "output_text", "text": reply.text, "annotations": []}
    message = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
    said = [message | {"content": [text | {"logprobs": _logprobs(reply)}]}]
    calls = [
        {"type": "function_call", "id": f"fc_{id}", "call_id": id, "name": name, "arguments": given}
        for id, name, given in _calls(reply)
    ]
    return {
        "id": _id(reply),
        "object": "response",
        "created_at": 0,
        "model": f"{body['model']}-v1",
        "status": "completed",
        "output": said + calls if reply.text or not calls else calls,
        "parallel_tool_calls": False,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": 10,
            "output_tokens": 2,
            "total_tokens": 12,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }


def _anthropic(body, replies):
    reply = replies[0]
    said = [{"type": "text", "text": reply.text}]
    calls = [
        {"type": "tool_use", "id": id, "name": name, "input": json.loads(arguments)}
        for id, name, arguments in _calls(reply)
    ]
    message = {
        "id": _id(reply),
        "type": "message",
        "role": "assistant",
        "model": f"{body['model']}-v1",
        "content": said + calls if reply.text or not calls else calls,
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": 10, "output_tokens": 2},
    }
    return _streamed(message) if body.get("stream") else message


def _streamed(message):
    """An Anthropic message as server-sent events, with each block whole."""
    events = [{"type": "message_start", "message": message | {"content": []}}]
    for index, block in enumerate(message["content"]):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_stop", "index": index})
    delta = {"stop_reason": message["stop_reason"]}
    events.append({"type": "message_delta", "delta": delta, "usage": message["usage"]})
    events.append({"type": "message_stop"})
    return "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()


def _google(body, replies):
    def candidate(index, reply):
        calls = [{"functionCall": {"name": name, "args": args}} for name, args in reply.calls]
        content = {"role": "model", "parts": calls or [{"text": reply.text}]}
        found = {"content": content, "finishReason": "STOP", "index": index}
        if reply.tokens:
            top = [{"token": token, "logProbability": p} for token, p in reply.tokens.items()]
            tokens = {"chosenCandidates": top[:1], "topCandidates": [{"candidates": top}]}
            found["logprobsResult"] = tokens
        return found

    return {
        "responseId": _id(replies[0]),
        "candidates": [candidate(index, reply) for index, reply in enumerate(replies)],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 2, "totalTokenCount": 12},
        "modelVersion": f"{body['model']}-v1",
    }


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Clients that are killed on purpose break their connections."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._send(*self.server.loopback.fetch(self.path))

    def do_POST(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        body = json.loads(data)
        try:
            status, document = self.server.loopback.answer(self.path, body)
        except Exception as error:  # a dropped connection would be retried for ever
            status, document = 400, {"error": {"message": f"the script raised {error!r}"}}
        if document is None:
            self.close_connection = True
        else:
            self._send(status, document)

    def _send(self, status, document):
        streamed = isinstance(document, bytes)
        data = document if streamed else json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass
