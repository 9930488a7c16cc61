"""The encoder of the `serial` extractor."""

from senticli.model.encoder import Arrays
from senticli.model.prepared import Prepared
from senticli_plugins.encoders import AttributeEncoder, WordEncoder


class SerialEncoder(WordEncoder, AttributeEncoder):
    """Both `words` and `attributes`."""

    def fit(self, posts: Prepared) -> None:
        WordEncoder.fit(self, posts)
        AttributeEncoder.fit(self, posts)

    def encode(self, posts: Prepared) -> Arrays:
        return WordEncoder.encode(self, posts) | AttributeEncoder.encode(self, posts)
