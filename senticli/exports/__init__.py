"""Users' files: bytes -> blocks -> records -> posts. Start at `export` or `tables`."""
