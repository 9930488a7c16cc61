import numpy as np

from senticli.plugin import Encoder, Ragged

ROWS = 97


class Codes(Encoder):
    shift = 0

    def code(self, character):
        return ord(character) + self.shift

    def encode(self, posts):
        ids = [self.code(character) % (ROWS - 1) + 1 for character in "".join(posts.texts)]
        return {"ids": Ragged(np.array(ids, np.int64), posts.codes.lengths)}


class Forgetful(Codes):
    def fit(self, posts):
        self.shift = 5


class Salted(Codes):
    def code(self, character):
        return hash(character)


class NeedsAge(Encoder):
    def encode(self, posts):
        return {"ids": np.array([[age // 10] for age in posts.attributes["age"]])}


def lossy(settings):
    return lambda text: [character for character in text if character.isalnum()]
