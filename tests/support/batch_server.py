"""The loopback server, with OpenAI's, Anthropic's and Google's batch APIs."""

import json
from dataclasses import dataclass, field
from functools import partial

from loopback import Loopback, _Handler

GEMINI = "gemini-2.0-flash"  # its lines are answered before the batch names a model
_ANTHROPIC_RESULTS = {"cancelled": "canceled", "expired": "expired"}
_ANTHROPIC_ERRORS = {400: "invalid_request_error", 500: "api_error"}


@dataclass
class BatchServer(Loopback):
    """Answers each line of a batch with `script`, as soon as the batch is sent.

    Attributes:
        state: What becomes of new batches: completed, running, cancelled, expired or failed.
        batches: For each batch, the id, status and body of each line's answer.
        fetch_failures: The statuses that the first requests for results get.
        refusal: The status that a request to create a batch gets, if it is to fail.
    """

    state: str = "completed"
    batches: list = field(default_factory=list)
    fetch_failures: list = field(default_factory=list)
    refusal: int | None = None
    _states: dict = field(default_factory=dict)

    def __enter__(self):
        super().__enter__()
        self.server.RequestHandlerClass = _BatchHandler
        return self

    @property
    def sizes(self):
        return [len(batch) for batch in self.batches]

    def add(self, lines):
        """Take lines of an id, a path and a body. A batch and its files share one number."""
        number = str(len(self.batches))
        self._states[number] = self.state
        self.batches.append([(id, *self.answer(path, body)) for id, path, body in lines])
        return number

    def answer(self, path, body):
        if self.refusal and path.endswith(("/batches", ":batchGenerateContent")):
            return self.refusal, {"error": {"message": "scripted refusal", "code": self.refusal}}
        if path == "/v1/batches":
            return 200, self._openai(body["input_file_id"])
        if path == "/v1/messages/batches":
            lines = [(r["custom_id"], "/v1/messages", r["params"]) for r in body["requests"]]
            return 200, self._anthropic(self.add(lines))
        if path.endswith(":batchGenerateContent"):
            return 200, self._google(str(len(self.batches) - 1))
        return super().answer(path, body)

    def fetch(self, path):
        match path.partition(":")[0].split("/")[1:]:
            case ["v1", "batches", number]:
                return 200, self._openai(number)
            case ["v1", "messages", "batches", number]:
                return 200, self._anthropic(number)
            case ["v1beta", "batches", number]:
                return 200, self._google(number)
            case ["v1", "files", number, "content"]:
                return self._results(number, _openai_line)
            case ["results", number]:
                return self._results(number, partial(_anthropic_line, self._states[number]))
            case ["v1beta", "files", number]:
                return self._results(number, _google_line)
        return super().fetch(path)

    def _results(self, number, form):
        if self.fetch_failures:
            return self.fetch_failures.pop(0), {"error": {"message": "scripted failure"}}
        lines = (json.dumps(form(*line)) for line in self.batches[int(number)])
        return 200, "\n".join(lines).encode()

    def _openai(self, number):
        status = self._states[number].replace("running", "in_progress")
        output = number if status == "completed" else None
        return {"id": number, "status": status, "created_at": 0, "output_file_id": output}

    def _anthropic(self, number):
        return {
            "id": number,
            "processing_status": "in_progress" if self._states[number] == "running" else "ended",
            "request_counts": dict.fromkeys(("succeeded", "canceled", "expired", "errored"), 0),
            "created_at": "2025-01-01T00:00:00Z",
            "results_url": f"{self.url}/results/{number}",
        }

    def _google(self, number):
        state = f"BATCH_STATE_{self._states[number].replace('completed', 'succeeded').upper()}"
        output = {"responsesFile": f"files/{number}"}
        return {"name": f"batches/{number}", "metadata": {"state": state, "output": output}}


def _openai_line(id, status, body):
    return {"custom_id": id, "response": {"status_code": status, "body": body}}


def _anthropic_line(state, id, status, body):
    if state in _ANTHROPIC_RESULTS:
        result = {"type": _ANTHROPIC_RESULTS[state]}
    elif status == 200:
        result = {"type": "succeeded", "message": body}
    else:
        error = {"type": _ANTHROPIC_ERRORS[status], "message": body["error"]["message"]}
        result = {"type": "errored", "error": {"type": "error", "error": error}}
    return {"custom_id": id, "result": result}


def _google_line(id, status, body):
    if status == 200:
        return {"key": id, "response": body}
    return {"key": id, "error": {"code": 13, "message": body["error"]["message"]}}


class _BatchHandler(_Handler):
    def do_POST(self):
        if not self.path.endswith(("/files", "/google-upload")):
            super().do_POST()
            return
        server, data = self.server.loopback, self.rfile.read(int(self.headers["Content-Length"]))
        lines = [json.loads(line) for line in data.splitlines() if line.startswith(b'{"')]
        if self.path == "/v1/files":
            number = server.add((line["custom_id"], line["url"], line["body"]) for line in lines)
            self._send(200, {"id": number})
        elif self.path == "/google-upload":
            path = f"/v1beta/models/{GEMINI}:generateContent"
            number = server.add((line["key"], path, line["request"]) for line in lines)
            self._send(200, {"file": {"name": f"files/{number}"}})
        else:  # Google's client first asks where to upload
            self._send(200, {})

    def end_headers(self):
        self.send_header("X-Goog-Upload-URL", f"{self.server.loopback.url}/google-upload")
        self.send_header("X-Goog-Upload-Status", "final")
        super().end_headers()
