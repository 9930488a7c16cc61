"""Word vectors: training them, their files, and `senticli.embed`."""

from senticli.vectors.api import embed
from senticli.vectors.files import Vectors, read_vectors
from senticli.vectors.glove import train_glove
from senticli.vectors.methods import GLOVE_INSTEAD, attribute_vectors, default_method
