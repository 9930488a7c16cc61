from senticli.plugin import Predictor


class ByPosition(Predictor):
    def __init__(self, name):
        self.targets, self.fingerprint = {"label": ["a", "b"]}, name

    def predict(self, posts):
        return {"label": ["ab"[row % 2] for row in range(len(posts))]}


class Salted(Predictor):
    def __init__(self, name):
        self.targets, self.fingerprint = {"label": ["a", "b"]}, str(hash(name))

    def predict(self, posts):
        return {"label": ["a"] * len(posts)}
