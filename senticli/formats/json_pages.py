"""Posts inside larger JSON values: an API's response, a crawler's document, a page of tweets.

Each object is judged by itself, so that it reads the same in any block. The first block only shows
how many fields a file's posts have, which tells them from the buttons and tabs around them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any

from senticli import column_names
from senticli.cell_kinds import SENTENCE, kind_of

#: Keys under which texts belong to other posts than those that were fetched.
ASIDES = frozenset({"includes", "retweeted_status", "retweet", "referenced_tweets", "errors"})

#: Keys of an author that all the posts beside it share.
SHARED_AUTHORS = ("user", "author")

_ERRORS = {"error", "errors", "error_code", "errno"}
_DEPTH = 20
_MOST_KEYS = 200
_ENOUGH_MARKS = 2

type Object = dict[str, Any]


@dataclass(frozen=True)
class PostShape:
    """What the first posts of a file look like."""

    chosen: str | None = None  # --text-column
    text: str | None = None  # the key of their text, or of the object around it
    marks: tuple[str, ...] = ()  # up to two keys of other fields
    keys: frozenset[str] = frozenset()
    paged: bool = False  # whether they lie inside the file's values, rather than being them


@dataclass
class Page:
    """What a JSON value holds."""

    posts: list[Object] = field(default_factory=list)
    strays: list[Any] = field(default_factory=list)  # texts that may or may not be posts
    has_empty_list: bool = False


def text_key(value: Any, chosen: str | None) -> str | None:
    """Return the key of an object that holds a text, if it has one."""
    if not isinstance(value, dict):
        return None
    if isinstance(value.get("content"), dict) and text_key(value["content"], chosen) == "message":
        return "content"  # Bilibili's replies
    keys = _text_keys(_names(value), chosen)
    return next((key for key in keys if isinstance(value[key], str)), None)


def _names(value: Object) -> tuple[str, ...]:
    """Return an object's keys. Where it has hundreds, those of its objects are ids."""
    if len(value) < _MOST_KEYS:
        return tuple(value)
    return tuple(key for key, item in value.items() if not isinstance(item, dict))[:_MOST_KEYS]


@lru_cache(256)
def _text_keys(names: tuple[str, ...], chosen: str | None) -> list[str]:
    """Return the keys that may hold a text, the surest first."""
    if chosen:
        wanted = column_names.fold_name(chosen.rpartition(".")[2])
        return [key for key in names if key == chosen or column_names.fold_name(key) == wanted]
    keys = sorted(filter(column_names.is_text, names), key=column_names.is_sure_text, reverse=True)
    return [*keys, "desc"] if column_names.is_note(names) else keys


@lru_cache(256)
def _known_keys(names: tuple[str, ...]) -> list[str]:
    return list(filter(column_names.is_known, names))


@lru_cache(256)
def _has_id(names: tuple[str, ...]) -> bool:
    return any("id" in column_names.fields_of(name) for name in names)


def is_own_post(value: Any, chosen: str | None) -> bool:
    """Return whether a value is a post. A post may carry its comments, but a status is no text."""
    if not (key := text_key(value, chosen)) or "card_type" in value:
        return False
    if chosen or column_names.is_sure_text(key) or key == "desc":
        return True
    return not any(_listed_texts(value, chosen, False, _DEPTH))


def find_shape(values: list[Any], chosen: str | None) -> PostShape:
    """Return the shape of the posts among, or inside, a file's first values."""
    own = [value for value in values if is_own_post(value, chosen)]
    inner = [post for value in values for post in _listed_texts(value, chosen, False, _DEPTH)]
    paged = bool(inner) and 2 * len(own) < sum(isinstance(value, dict | list) for value in values)
    posts = inner if paged else own
    if not posts:
        objects = [value for value in values if isinstance(value, dict)]
        wrappers = (key for value in objects for key in value if text_key(value[key], chosen))
        return PostShape(chosen, next(wrappers, None))
    best = max(posts, key=lambda post: len(_marks(post, chosen)))
    marks = tuple(_marks(best, chosen)[:_ENOUGH_MARKS]) if paged else ()
    return PostShape(chosen, text_key(best, chosen), marks, frozenset(best), paged)


def _marks(value: Object, chosen: str | None) -> list[str]:
    text = text_key(value, chosen)
    return [key for key in _known_keys(_names(value)) if key != text]


def _is_keyed_by_id(value: Object, chosen: str | None) -> bool:
    keys = [key for key, item in value.items() if text_key(item, chosen)]
    return len(keys) >= 5 or any(character.isdigit() for key in keys for character in key)


def _listed_texts(value: Any, chosen: str | None, listed: bool, depth: int) -> Iterator[Object]:
    """Yield the first objects with a text that lie in a list, or under ids."""
    if listed and is_own_post(value, chosen):
        yield value
    elif isinstance(value, list) and depth:
        for item in value[:50]:
            yield from _listed_texts(item, chosen, True, depth - 1)
    elif isinstance(value, dict) and depth:
        first = dict(islice(value.items(), _MOST_KEYS))
        listed = listed or _is_keyed_by_id(first, chosen)
        for key, item in first.items():
            if key.isdecimal() and len(key) > 3 and kind_of(item) == SENTENCE:
                yield {"text": item}
            elif _may_hold_posts(key, item):
                yield from _listed_texts(item, chosen, listed or key == "mblog", depth - 1)


def _may_hold_posts(key: str, item: Any) -> bool:
    return isinstance(item, dict | list) and key not in ASIDES and key not in SHARED_AUTHORS


def is_page(value: Any, chosen: str | None) -> bool:
    """Return whether a value is no post, but has some in a list or is an API's error instead."""
    if isinstance(value, dict) and _ERRORS & value.keys() and not _marks(value, chosen):
        return text_key(value, chosen) in (None, "message")
    return not is_own_post(value, chosen) and any(_listed_texts(value, chosen, False, _DEPTH))


def open_page(value: Any, shape: PostShape, around: Object, listed: bool) -> Page:
    """Return the posts in a value, each with what the objects around it say of its author."""
    page = Page()
    _visit(page, value, shape, around, listed, _DEPTH)
    return page


def _is_post(value: Any, shape: PostShape) -> bool:
    return is_own_post(value, shape.chosen) and len(_marks(value, shape.chosen)) >= len(shape.marks)


def _visit(
    page: Page, value: Any, shape: PostShape, around: Object, listed: bool, depth: int
) -> None:
    found = len(page.posts), len(page.strays)
    if not depth:
        page.strays.append(value)
    elif _is_post(value, shape) and (listed or shape.marks or _has_sentence(value)):
        page.posts.append(with_surroundings(value, around))
    elif isinstance(value, list):
        page.has_empty_list |= not value
        among_posts = any(_is_post(item, shape) for item in value)
        for item in value:
            if among_posts and isinstance(item, dict) and not is_page(item, shape.chosen):
                page.posts.append(with_surroundings(item, around))
            else:
                _visit(page, item, shape, around, True, depth - 1)
    elif isinstance(value, dict):
        inner, by_id = around | surroundings(value), _is_keyed_by_id(value, shape.chosen)
        for key, item in value.items():
            if key.isdecimal() and isinstance(item, str) and not shape.marks:
                page.posts.append({"id": key, "text": item})
            elif by_id and text_key(item, shape.chosen) and not _has_id(_names(item)):
                _visit(page, {"id": key} | item, shape, inner, True, depth - 1)
            elif _may_hold_posts(key, item):
                _visit(page, item, shape, inner, by_id, depth - 1)
    if found != (len(page.posts), len(page.strays)):
        return
    is_object = isinstance(value, dict)
    if is_object and listed and 2 * len(shape.keys & value.keys()) > len(value) - (not value):
        is_textless = not text_key(value, shape.chosen) and not _has_sentence(value)
        (page.posts if is_textless else page.strays).append(with_surroundings(value, around))
    elif (listed and text_key(value, shape.chosen)) or (
        _has_sentence(value) and (listed or text_key(value, shape.chosen))
    ):
        page.strays.append(value)


def _has_sentence(value: Any) -> bool:
    cells = value.values() if isinstance(value, dict) else [value]
    return any(isinstance(cell, str) and kind_of(cell) == SENTENCE for cell in cells)


def surroundings(value: Object) -> Object:
    """Return what an object says of the posts in it: their author, or Twitter's side tables."""
    found = {key: value[key] for key in SHARED_AUTHORS if isinstance(value.get(key), dict)}
    if isinstance(includes := value.get("includes"), dict):
        found["includes"] = {
            kind: _by_id(includes.get(kind)) for kind in ("users", "places", "tweets")
        }
    return found


def _by_id(objects: Any) -> Object:
    listed: Iterable[Any] = objects if isinstance(objects, list) else ()
    return {str(item.get("id")): item for item in listed if isinstance(item, dict)}


def with_surroundings(record: Object, around: Object) -> Object:
    """Return a record with its author, place and original, where it doesn't hold them itself."""
    shared = {key: around.get(key) for key in SHARED_AUTHORS}
    if includes := around.get("includes"):
        tweet = record["data"] if isinstance(record.get("data"), dict) else record
        geo = tweet["geo"] if isinstance(tweet.get("geo"), dict) else {}
        shared["author"] = includes["users"].get(str(tweet.get("author_id")), shared["author"])
        shared["place"] = includes["places"].get(str(geo.get("place_id")))
        shared["retweeted_status"] = _retweeted(tweet, includes["tweets"])
    return record | {key: value for key, value in shared.items() if value and key not in record}


def _retweeted(tweet: Object, tweets: Object) -> Object | None:
    """Return the tweet whose start a retweet repeats."""
    references = tweet.get("referenced_tweets")
    for reference in references if isinstance(references, list) else ():
        if isinstance(reference, dict) and reference.get("type") == "retweeted":
            return tweets.get(str(reference.get("id")))
    return None
