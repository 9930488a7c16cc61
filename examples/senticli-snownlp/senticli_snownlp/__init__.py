"""A senticli plugin that brings a whole model: SnowNLP's naive Bayes classifier."""

from collections.abc import Iterator
from importlib.metadata import version

from senticli.plugin import Answers, NamedModel, Predictor, Prepared, hookimpl


@hookimpl
def senticli_models() -> Iterator[NamedModel]:
    yield NamedModel("snownlp", "SnowNLP: positive or negative", build=f"{__name__}:SnowNlp")


class SnowNlp(Predictor):
    """`SnowNLP(text).sentiments`, as the probability of the class "positive"."""

    def __init__(self, name: str) -> None:
        self.targets = {"sentiment": ["negative", "positive"]}
        self.fingerprint = f"snownlp-{version('snownlp')}"

    def predict(self, posts: Prepared) -> Answers:
        from snownlp import SnowNLP  # it takes seconds, and `senticli models` builds this class

        # The texts as they were written, because that is what people's scripts give SnowNLP.
        scores = [SnowNLP(text).sentiments for text in posts.originals]
        return {"sentiment": [(1 - score, score) for score in scores]}
