"""Cleaning and vocabularies."""

from senticli.text.characters import END
from senticli.text.cleaning import MAX_CHARACTERS, Cleaned, clean, clean_block
from senticli.text.privacy import masked
from senticli.text.signatures import NICKNAME, without_names
from senticli.text.vocabulary import PADDING, UNKNOWN, Vocabulary
from senticli.text.words import Cut, space_words
