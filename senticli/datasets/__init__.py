"""Labeled posts: their classes and targets, how they are read, checked and split."""

from senticli.datasets.checks import usable_attributes, usable_posts
from senticli.datasets.classes import SENTIMENTS, find_class, fold_class, in_order, is_code, meaning
from senticli.datasets.dataset import Dataset, read_dataset
from senticli.datasets.labels import MOST_CLASSES, Labels, read_labels
from senticli.datasets.splits import Split, author_groups, folds, holdout
from senticli.datasets.targets import DRAW, KEY, parse_targets
