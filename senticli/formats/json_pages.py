"""Posts inside larger JSON values: an API's response, a crawler's document, a page of tweets."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from senticli import column_names

#: Keys under which texts belong to other posts than those that were fetched.
ASIDES = frozenset({"includes", "retweeted_status", "retweet", "referenced_tweets", "errors"})

#: Keys of an author that all the posts beside it share.
SHARED_AUTHORS = ("user", "author")

_DEPTH = 10


@dataclass(frozen=True)
class PostShape:
    """What tells a post from the other objects around it, such as a card's title."""

    text: str
    marks: frozenset[str]  # the keys of a post that the table of names knows

    def fits(self, value: Any) -> bool:
        """Return whether a value has this text key, and half of the other keys."""
        return (
            isinstance(value, dict)
            and self.text in value
            and 2 * len(self.marks & value.keys()) >= len(self.marks)
        )


def text_key(value: Any, chosen: str | None) -> str | None:
    """Return the key of an object that holds a text, if it has one."""
    if not isinstance(value, dict):
        return None
    if chosen:
        wanted = column_names.fold_name(chosen.rpartition(".")[2])
        keys = [key for key in value if key == chosen or column_names.fold_name(key) == wanted]
    else:
        keys = [key for key in value if column_names.is_text(key)]
        keys += ["desc"] if column_names.is_note(value) else []
    return next((key for key in keys if isinstance(value[key], str)), None)


def find_shape(values: list[Any], chosen: str | None) -> PostShape | None:
    """Return the shape of the posts inside `values`, or None if the values are the posts."""
    shapes: dict[PostShape, bool] = {}  # -> whether it was found below a list
    for value in values[:200]:
        for candidate, listed in _objects(value, False, _DEPTH):
            if key := text_key(candidate, chosen):
                shape = PostShape(key, frozenset(filter(column_names.is_known, candidate)))
                shapes[shape] = shapes.get(shape, False) or listed
    if not shapes or _are_posts(values[:200], chosen):
        return None
    best = max(shapes, key=lambda shape: len(shape.marks))
    return best if shapes[best] else None


def _are_posts(values: list[Any], chosen: str | None) -> bool:
    # A post may carry its comments, but a response's `message` is its status.
    for value in values:
        if (key := text_key(value, chosen)) and "card_type" not in value:
            inner = _objects(value, False, _DEPTH)
            if column_names.is_sure_text(key) or chosen or key == "desc":
                return True
            if not any(listed and text_key(item, None) for item, listed in inner):
                return True
    return False


def _objects(value: Any, listed: bool, depth: int) -> Iterator[tuple[dict[str, Any], bool]]:
    if isinstance(value, list) and depth:
        for item in value[:50]:
            yield from _objects(item, True, depth - 1)
    elif isinstance(value, dict) and depth:
        yield value, listed
        # Thousands of keys are ids, and a few of them show what the others hold.
        for key, item in list(value.items())[:200]:
            if key not in ASIDES and isinstance(item, dict | list):
                yield from _objects(item, listed or key == "mblog" or key.isdecimal(), depth - 1)


def posts_in(
    value: Any, shape: PostShape, around: dict[str, Any], counts: Counter[str], depth: int = _DEPTH
) -> Iterator[dict[str, Any]]:
    """Yield each post, with what the objects around it say of its author."""
    if shape.fits(value):
        yield with_surroundings(value, around)
    elif isinstance(value, list) and depth:
        objects = [item for item in value if isinstance(item, dict | list)]
        if any(map(shape.fits, objects)):  # then a neighbor without a text is a post too
            yield from (
                with_surroundings(post, around) for post in objects if isinstance(post, dict)
            )
            return
        found = 0
        for item in objects:
            for post in posts_in(item, shape, around, counts, depth - 1):
                found += 1
                yield post
        if not found:
            counts["other texts"] += sum(bool(text_key(item, None)) for item in objects)
    elif isinstance(value, dict) and depth:
        around = around | surroundings(value)
        for key, item in value.items():
            if key not in ASIDES:
                yield from posts_in(item, shape, around, counts, depth - 1)


def surroundings(value: dict[str, Any]) -> dict[str, Any]:
    """Return what an object says of the posts in it: their author, or Twitter's side tables."""
    found = {key: value[key] for key in SHARED_AUTHORS if isinstance(value.get(key), dict)}
    if isinstance(includes := value.get("includes"), dict):
        found["includes"] = {kind: _by_id(includes.get(kind)) for kind in ("users", "places")}
    return found


def _by_id(objects: Any) -> dict[str, Any]:
    listed: Iterable[Any] = objects if isinstance(objects, list) else ()
    return {str(item.get("id")): item for item in listed if isinstance(item, dict)}


def with_surroundings(record: dict[str, Any], around: dict[str, Any]) -> dict[str, Any]:
    """Return a record with its author and place, where it doesn't hold them itself."""
    shared = {key: around.get(key) for key in SHARED_AUTHORS}
    if includes := around.get("includes"):
        tweet = record["data"] if isinstance(record.get("data"), dict) else record
        geo = tweet["geo"] if isinstance(tweet.get("geo"), dict) else {}
        shared["author"] = includes["users"].get(str(tweet.get("author_id")), shared["author"])
        shared["place"] = includes["places"].get(str(geo.get("place_id")))
    return record | {key: value for key, value in shared.items() if value and key not in record}
