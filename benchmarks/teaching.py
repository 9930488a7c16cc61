"""Times `train --teacher` against a mock LLM on loopback, which answers from a file's labels.

python benchmarks/teaching.py LABELED.jsonl.gz
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from senticli.text import masked

TARGETS = ("sentiment", "emotion")
DELAY = 1  # seconds for each reply


class Mock(ThreadingHTTPServer):
    """Answers each post with its labels."""

    request_queue_size = 64

    def __init__(self, labels: dict[str, dict[str, str]]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.labels = labels


class Handler(BaseHTTPRequestHandler):
    """Serves one chat completion."""

    server: Mock

    def do_POST(self) -> None:
        """Reply after the delay."""
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        posts = json.loads(request["messages"][-1]["content"])
        answers = {number: self.server.labels[text] for number, text in posts.items()}
        time.sleep(DELAY)
        self.send_response(200)
        self.end_headers()
        reply = {"choices": [{"message": {"content": json.dumps(answers)}}]}
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments: object) -> None:
        """Print nothing."""


def main() -> None:
    """Run the command in a new process and an empty folder, and print its wall time."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posts", type=Path)
    posts = parser.parse_args().posts.resolve()
    with gzip.open(posts, "rt", encoding="utf-8") as file:
        records = map(json.loads, file)
        mock = Mock({masked(one["text"]): {t: one[t] for t in TARGETS} for one in records})
    threading.Thread(target=mock.serve_forever, daemon=True).start()
    address = {"OPENAI_BASE_URL": f"http://127.0.0.1:{mock.server_port}/v1", "OPENAI_API_KEY": ""}
    command = ["senticli", "train", str(posts), "--teacher", "llm:mock", "-o", "student"]
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        subprocess.run(
            [sys.executable, "-m", *command], cwd=folder, env=os.environ | address, check=True
        )
        print(f"{time.monotonic() - started:.1f} s")


if __name__ == "__main__":
    main()
