import json

import pytest


@pytest.fixture
def jsonl(tmp_path):
    def write(name, records):
        path = tmp_path / name
        lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        path.write_text("".join(lines), encoding="utf-8")
        return path

    return write
