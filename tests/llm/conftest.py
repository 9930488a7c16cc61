"""A mock of an OpenAI-compatible server on loopback."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from senticli_plugins.llm import throttle

KEY = "sk-0123456789abcdef"


@dataclass
class Response:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


class Mock(ThreadingHTTPServer):
    """Answers with `code` for each post, unless `habit(body, posts)` returns another response."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.key, self.url = KEY, f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.answered = [], []
        self.habit = lambda body, posts: None
        self.lock = threading.Lock()

    @staticmethod
    def code(text):
        return {"立场": "支持" if "支持" in text else "质疑"}

    def answers(self, posts):
        return {number: self.code(text) for number, text in posts.items()}

    @staticmethod
    def reply(content, finish_reason="stop", logprobs=None, **message):
        if not isinstance(content, str):
            content = json.dumps(content, ensure_ascii=False)
        choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
        usage = {"prompt_tokens": 100, "completion_tokens": 10}
        return Response(200, {"choices": [choice | {"logprobs": logprobs}], "usage": usage})

    @staticmethod
    def error(status, message, code=None, headers=None):
        return Response(status, {"error": {"message": message, "code": code}}, headers or {})

    def handle_error(self, request, client_address):
        """A client that was killed is no fault of the mock."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        posts = json.loads(body["messages"][-1]["content"])
        with mock.lock:
            mock.requests.append(body)
            mock.authorization = self.headers["Authorization"]
        if (response := mock.habit(body, posts)) is None:
            response = mock.reply(mock.answers(posts))
            with mock.lock:
                mock.answered += posts.values()
        content = response.body
        data = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(response.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (headers | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """The mock, as OPENAI_BASE_URL. The current folder has codebook.csv, and pauses are short."""
    mock = Mock()
    threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("OPENAI_BASE_URL", mock.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(throttle, "FIRST_PAUSE", 0.001)
    monkeypatch.setattr(throttle, "LONGEST_PAUSE", 0.01)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "codebook.csv").write_text(
        "变量,类别,定义\n立场,,对新规的态度\n立场,支持,赞成新规\n立场,质疑,不放心\n", "utf-8"
    )
    yield mock
    mock.shutdown()
    mock.server_close()


@pytest.fixture
def texts():
    """Sixty distinct synthetic posts, of which every third is supportive."""
    return [f"第{n}条：{'怀疑' if n % 3 else '支持'}这个新规" for n in range(60)]
