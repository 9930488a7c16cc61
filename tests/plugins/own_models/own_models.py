"""A model of each kind that the hook takes."""

from senticli.plugin import NamedModel, Predictor, hookimpl


@hookimpl
def senticli_models():
    yield NamedModel("marks", "Probabilities", build="own_models:Marks")
    yield NamedModel("has:", "Classes alone, for any word", build="own_models:HasWord")
    yield NamedModel("by-age", "Reads an attribute", build="own_models:ByAge")


class Marks(Predictor):
    def __init__(self, name):
        self.targets, self.fingerprint = {"sentiment": ["negative", "positive"]}, "marks-1"

    def predict(self, posts):
        return {"sentiment": [(0.1, 0.9) if "开心" in t else (0.7, 0.3) for t in posts.texts]}


class HasWord(Predictor):
    def __init__(self, word):
        self.word, self.targets, self.fingerprint = word, {"topic": ["on", "off"]}, f"has-{word}"

    def predict(self, posts):
        answers = ["on" if self.word in text else "off" for text in posts.texts]
        refused = ["拒绝" in text for text in posts.texts]
        return {"topic": [None if no else one for one, no in zip(answers, refused, strict=True)]}


class ByAge(Predictor):
    attributes = ("age",)

    def __init__(self, name):
        self.targets, self.fingerprint = {"group": ["young", "other"]}, "by-age-1"

    def predict(self, posts):
        return {
            "group": ["young" if (age or 99) < 30 else "other" for age in posts.attributes["age"]]
        }
