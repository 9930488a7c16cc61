"""Opening the users table, and deciding what it adds to a file of posts."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from senticli.attributes.times import CHINA
from senticli.attributes.values import parse
from senticli.errors import SenticliError
from senticli.exports import names
from senticli.exports.columns import Layout, find_column, listing, recognize_users
from senticli.exports.formats import first_records, open_objects, open_stream
from senticli.exports.options import ReadOptions
from senticli.exports.parser import Parser
from senticli.exports.sources import as_paths, find_inputs
from senticli.exports.streams import Stream
from senticli.posts import ATTRIBUTES

if TYPE_CHECKING:
    from senticli.exports.users import Users

#: What an author has. A users table's `created_at` is the sign-up date, so time is not among them.
_OF_AUTHORS = (*ATTRIBUTES[:6], "birthday")


class UsersFile:
    """One for all the files of a run, so that its table is read once."""

    def __init__(self, options: ReadOptions) -> None:
        if paths := as_paths(options.users):
            if paths[0].is_dir():
                raise SenticliError(f"--users takes a file, but {paths[0]} is a folder.")
            stream = Stream(find_inputs(paths)[0])
            self.name, self._reading = stream.name, open_stream(stream, None, of_users=True)
        else:
            self.name, self._reading = "The users table", open_objects(options.users)
        self._sample = sample = first_records(self._reading).sample()
        self.columns = list(sample)
        chosen = {name: column for name, column in options.chosen.items() if name != "text"}
        self.layout = recognize_users(sample, chosen)
        if self.columns[:1] == ["text"] and not self.layout.columns.keys() & set(_OF_AUTHORS):
            self.layout = self._by_values()
        if not self.layout.columns.keys() & {"author", "nickname"}:
            raise SenticliError(
                f"{self.name} has no column of user ids. Name it with --map author=COLUMN.\n"
                f"Columns: {listing(self.columns)}."
            )
        self._tables: dict[tuple[str, ...], Users] = {}

    def _by_values(self) -> Layout:
        """Without a header: the key comes first, and genders and birthdays show what they are."""
        columns = {"author": self.columns[0]}
        for name in ("gender", "birthday"):
            fitting = [
                column for column in self.columns[1:] if any(parse(name, self._sample[column]))
            ]
            if fitting:
                columns[name] = fitting[0]
        return Layout(columns)

    @cached_property
    def fields(self) -> dict[str, str]:
        """Field -> column."""
        return {name: column for name, column in self.layout.columns.items() if name in _OF_AUTHORS}

    def joined_to(self, layout: Layout, chosen: dict[str, str]) -> dict[str, str]:
        """The fields that these posts take from here. Location is of one kind: home, if known."""
        fields = dict(self.fields)
        if "location" in fields and (own := layout.columns.get("location")):
            is_home = names.fold(fields["location"]) not in names.IP_REGIONS
            if is_home and names.fold(own) in names.IP_REGIONS and "location" not in chosen:
                del layout.columns["location"]
            else:
                del fields["location"]
        return fields

    def table(self, by_name: bool, others: list[str]) -> "Users":
        """Keyed by nickname or by id, with the author's fields and any `others` of its columns."""
        from senticli.exports.users import Users

        has = self.layout.columns
        key = "nickname" if "nickname" in has and (by_name or "author" not in has) else "author"
        fields = [*self.fields, *(name for name in others if find_column(name, self.columns))]
        if (key, *fields) not in self._tables:
            self._tables[key, *fields] = Users.gather(self._parts(key, fields))
        return self._tables[key, *fields]

    def _parts(
        self, key: str, fields: list[str]
    ) -> Iterator[tuple[list[str | None], dict[str, list[Any]]]]:
        parser = Parser(self._reading.decoder, self.layout, self.columns, CHINA)
        for block in self._reading.blocks(None, False):
            records = parser.parse(block, [key, *fields])
            columns = {name: parser.typed(records, name) or [] for name in fields}
            yield parser.field(records, key), columns
