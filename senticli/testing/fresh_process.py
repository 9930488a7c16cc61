"""Loads a plugin, and encodes posts with it, in a new process: this one has imported torch."""

import hashlib
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import entry_points

import numpy as np
from msgspec.json import decode
from msgspec.json import encode as to_json

from senticli.model import Manifest, Preparation, find_model, inputs
from senticli.posts import Posts
from senticli.registry import registry


@dataclass
class Answer:
    """What the new process found."""

    imported_torch: bool
    digest: str  # of the encoded posts, or the named model's fingerprint


def digest(batch: inputs.Batch) -> str:
    """Return a hash of a batch's arrays."""
    return hashlib.sha256(b"".join(array.tobytes() for array in batch.values())).hexdigest()


def ask(
    entry_point: str,
    manifest: Manifest | None = None,
    posts: Posts | None = None,
    model: str | None = None,
) -> Answer:
    """Register a plugin in a new process, and encode `posts` or find a named `model` there."""
    used = manifest.packages if manifest else {}
    needed = {p.entry_point for p in registry().parts if f"{p.kind}:{p.spec.name}" in used}
    others = set() if model else entry_points(group="senticli").names - needed - {entry_point}
    environment = os.environ | {
        "SENTICLI_DISABLE_PLUGINS": ",".join(others),  # their imports aren't this plugin's fault
        "PYTHONPATH": os.pathsep.join(sys.path),
        "PYTHONHASHSEED": "random",
    }
    job = {
        "manifest": manifest and manifest.to_bytes().decode(),
        "posts": posts and vars(posts),
        "model": model,
    }
    command = [sys.executable, "-P", "-m", __name__]
    done = subprocess.run(command, input=to_json(job), capture_output=True, env=environment)
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ChildProcessError(f"in a new process, {last_line}")
    return Answer(*json.loads(done.stdout.splitlines()[-1]))


def _answer() -> None:
    job, batch = decode(sys.stdin.buffer.read()), {}
    registry()
    if job["manifest"]:
        manifest, posts = (
            Manifest.from_bytes(job["manifest"].encode(), "toy"),
            Posts(**job["posts"]),
        )
        posts.attributes["time"] = list(map(datetime.fromisoformat, posts.attributes["time"]))
        arrays = inputs.encode(
            inputs.build_encoders(manifest), Preparation(**manifest.preparation)(posts)
        )
        batch = inputs.batch_of(arrays, np.arange(len(posts)))
    found = find_model(job["model"]).fingerprint if job["model"] else digest(batch)
    sys.stdout.write("\n" + json.dumps(["torch" in sys.modules, found]))


if __name__ == "__main__":
    _answer()
