"""Stand-ins for a model: an OpenAI-compatible server on the loopback address, and a program."""

import json
import ssl
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

from memtui.llm import ModelSettings


@dataclass
class Response:
    """An exact HTTP response. With no status, the server hangs until it is closed."""

    status: int | None
    body: object = ""
    headers: dict = field(default_factory=lambda: {"Retry-After": "0"})


def completion(content, finish_reason="stop", refusal=None, prompt_tokens=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 7}
    return Response(200, {"choices": [choice], "usage": usage})


def failure(status, message, **more):
    return Response(status, {"error": {"message": message, **more}})


HANG = Response(None)
CUT_OFF = completion('{"operations": [{"op": "ad', "length")
REFUSAL = completion(None, refusal="I cannot help with that.")
OVERFLOW = failure(
    400, "the request exceeds the available context size", type="exceed_context_size_error"
)


class ModelServer:
    """`with ModelServer(answer, …) as server`: answers in order, and then the last one for ever.

    An answer is a dict (the model's JSON), a Response, or a function from the prompt to either.
    """

    def __init__(self, *answers):
        self.answers = list(answers)
        self.requests = []
        self.headers = []
        self._closed = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        # It speaks plain HTTP, yet each client would first parse every certificate authority.
        self._no_authorities = patch.object(ssl.SSLContext, "load_verify_locations")

    def __enter__(self):
        self._no_authorities.start()
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._no_authorities.stop()
        self._closed.set()
        self._http.shutdown()
        self._http.server_close()

    def settings(self, **more):
        return ModelSettings(base_url=self.url, name="stand-in", **more)

    def config(self, table="model", **more):
        """TOML for the `configure` fixture."""
        keys = {"base_url": self.url, "name": "stand-in", **more}
        return f"[{table}]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items())

    @property
    def prompts(self):
        return ["\n\n".join(m["content"] for m in request["messages"]) for request in self.requests]

    def respond(self, request, headers):
        self.requests.append(request)
        self.headers.append({name.lower(): value for name, value in headers.items()})
        prompt = self.prompts[-1]
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        answer = answer(prompt) if callable(answer) else answer
        if not isinstance(answer, Response):
            answer = completion(json.dumps(answer), prompt_tokens=len(prompt.encode()) // 4)
        if answer.status is None:
            self._closed.wait()
        return answer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = self.server.owner.respond(request, self.headers)
        if response.status is None:
            return
        body = response.body if isinstance(response.body, str) else json.dumps(response.body)
        self.send_response(response.status)
        for name, value in {"Content-Type": "application/json", **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def stand_in_program(path, source):
    """Write an executable Python program, with json, os, sys and time imported."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{sys.executable} -S\nimport json, os, sys, time\n{source}\n")
    path.chmod(0o755)
    return path
