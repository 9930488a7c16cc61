"""`llm:NAME`: a model behind any OpenAI-compatible server, as a coder.

`coder` cuts the posts into batches, `prompt` words each request and checks its reply, and `server`
sends it at the pace of `throttle`.
"""
