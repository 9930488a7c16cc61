"""The names of the fields that labeling adds to a record."""

PREFIX = "pred_"
CONFIDENCE, PROBABILITY, SKIPPED = "_confidence", "_p_", "skipped"

#: The field in which a merged output names each record's file.
SOURCE_FILE = "source_file"


def field_names(targets: dict[str, list[str]], prefix: str, probabilities: bool) -> list[str]:
    """Return the names of a model's fields, in order."""
    names = []
    for target, classes in targets.items():
        names += [prefix + target, prefix + target + CONFIDENCE]
        if probabilities:
            names += [prefix + target + PROBABILITY + name for name in classes]
    return [*names, prefix + SKIPPED]


def find_prefixes(columns: list[str]) -> list[str]:
    """Return the prefix of each set of predictions among a file's columns."""
    return [name.removesuffix(SKIPPED) for name in columns if name.endswith(SKIPPED)]
