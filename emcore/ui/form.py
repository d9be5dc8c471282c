"""Widgets that begin from a part of a scenario, and keep their values in the user's tab."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import orjson
import streamlit as st

from emcore.errors import InputError
from emcore.io.typed import read_number
from emcore.language import joined, tr
from emcore.player.panel import width_of
from emcore.scenario import Frozen, Scenario
from emcore.ui.session import LabState
from emcore.ui.tab import Work

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
P = TypeVar("P", bound=Frozen | None)


@dataclass(frozen=True)
class Form(Generic[P]):
    """Each method takes the name of one of `part`'s fields, or a name of its own and a first value."""

    state: LabState[Scenario]
    part: P
    values: Work  # what the widgets hold

    @classmethod
    def of_data(cls, state: LabState[Scenario], part: P) -> "Form[P]":
        return cls(state, part, state.opened.drafts)

    @classmethod
    def of_settings(cls, state: LabState[Scenario], part: P) -> "Form[P]":
        return cls(state, part, state.opened.settings)

    def _slot(self, name: str) -> str:
        return f"{type(self.part).__name__} {name}"

    def key(self, name: str) -> str:
        """Where Streamlit's session state has this widget's value."""
        return self.state.key(self._slot(name))

    def value(self, name: str, first: T) -> T:
        """What a widget holds, before it is drawn."""
        return st.session_state.get(self.key(name), self.values.get(self._slot(name), first))

    def _held(self, name: str, first: T | None, widget: Callable[..., T], more: Mapping[str, Any]) -> T:
        """Draw `widget(value, **keywords)` with the value that it last had, and keep its new one."""
        slot = self._slot(name)
        value = self.values.get(slot, getattr(self.part, name) if first is None else first)
        self.values[slot] = widget(value, key=self.key(name), persist_state="session", **more)
        return self.values[slot]

    def number(self, name: str, label: str, low: Any, high: Any, first: int = 0, **more: Any) -> Any:
        """`first` is 1 for an index, which counts from 1 on screen."""
        begins = getattr(self.part, name) + first

        def widget(value: Any, **keywords: Any) -> Any:
            # The scenario may hold a value outside the usual range, and the model will say what is wrong with it.
            ends = min(low, begins, value), max(high, begins, value), value
            return st.number_input(label, *map(type(begins), ends), **keywords)

        return self._held(name, begins, widget, more) - first

    def text(self, name: str, label: str, value: str | None = None, **more: Any) -> str:
        return self._held(name, value, lambda value, **keywords: st.text_input(label, value, **keywords) or "", more)

    def lines(self, name: str, label: str, value: str, **more: Any) -> str:
        return self._held(name, value, lambda value, **keywords: st.text_area(label, value, **keywords) or "", more)

    def several(self, name: str, label: str, options: Mapping[T, str], value: list[T], **more: Any) -> list[T]:
        """A row of buttons, of which any number can be on."""

        def widget(value: list[T], **keywords: Any) -> list[T]:
            keywords |= {"selection_mode": "multi", "format_func": options.__getitem__, "width": "stretch"}
            chosen = st.segmented_control(label, list(options), default=value, **keywords) or []
            return [name for name in options if name in chosen]

        return self._held(name, value, widget, more)

    def switch(self, name: str, label: str, value: bool | None = None, **more: Any) -> bool:
        return self._held(name, value, lambda value, **keywords: st.toggle(label, value, **keywords), more)

    def choice(
        self, name: str, label: str, options: Mapping[T, str], value: T | None = None, listed: bool = False, **more: Any
    ) -> T:
        """A row of buttons for a few short options, or else a list."""
        names = list(options)

        def widget(value: T, **keywords: Any) -> T:
            value, keywords["format_func"] = value if value in options else names[0], options.__getitem__
            if listed or sum(map(width_of, options.values())) + 4 * len(options) > 38:
                return st.selectbox(label, names, names.index(value), **keywords)
            return st.segmented_control(label, names, default=value, required=True, width="stretch", **keywords)

        return self._held(name, value, widget, more)

    def table(
        self,
        name: str,
        first: Callable[[], "pd.DataFrame"],
        columns: Mapping[str, Any],
        shape: Sequence[object] = (),
        reshaped: Callable[["pd.DataFrame", Any], "pd.DataFrame"] = lambda frame, _: frame,
        names: Sequence[str] = (),
        **more: Any,
    ) -> "pd.DataFrame":
        """An editable table. When `shape` changes, `reshaped(table, old shape)` carries the entries over.

        A row without a name gets the first of `names` that is free. Streamlit forgets an editor's edits once it leaves
        the screen, so the edited table becomes the next one's start.
        """
        kept = self.values.setdefault(f"table {name}", {"shape": list(shape)})
        if name not in self.state.editors:
            self.state.editors[name] = _Editor(_from_text(kept["cells"]) if "cells" in kept else first())
        editor, place = self.state.editors[name], st.empty()
        more = {"num_rows": "dynamic", "hide_index": True, "row_height": 28, "placeholder": "", **more}

        def edit() -> "pd.DataFrame":
            key = self.state.key(f"{name} {editor.version}")
            if key not in st.session_state:
                editor.start = editor.edited.reset_index(drop=True)
            editor.edited = place.data_editor(editor.start, key=key, column_config=columns, **more)
            kept.update(cells=_as_text(editor.edited), shape=list(shape))
            return editor.edited

        if list(shape) != kept["shape"]:
            editor.begin_from(reshaped(editor.edited, kept["shape"]))
        table = edit()
        if not names:
            return table
        typed = table["name"].fillna("").astype(str).str.strip().tolist()
        free = (name for name in dict.fromkeys([*editor.lent, *names]) if name not in typed)
        lent = [next(free, "?") for name in typed if not name]
        given = iter(lent)
        table = table.assign(name=[name or next(given) for name in typed])
        # A lent name is written into its cell one run later, so that a name being typed there is not cut off.
        if lent and editor.lent:
            editor.begin_from(table)
            editor.lent = []
            return edit()
        editor.lent = lent
        return table


class _Editor:
    """The frames behind one table on screen."""

    def __init__(self, frame: "pd.DataFrame") -> None:
        self.lent: list[str] = []  # the names given to rows that have none
        self.begin_from(frame)

    def begin_from(self, frame: "pd.DataFrame") -> None:
        self.start = self.edited = frame
        self.version = secrets.token_hex(4)  # in the widget's key, so that no earlier edit is applied again


def _as_text(frame: "pd.DataFrame") -> str:
    columns = {name: [str(column.dtype), column.tolist()] for name, column in frame.items()}
    return orjson.dumps(columns, default=lambda missing: None).decode()


def _from_text(text: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame({name: pd.Series(cells, dtype=kind) for name, (kind, cells) in orjson.loads(text).items()})


def number_column(label: str, default: str | None = None, width: int | None = None, pinned: bool = False) -> Any:
    """A column of numbers, held as text: Streamlit's own would silently drop an entry such as 1,200.

    A `pinned` column stays in view while the others scroll.
    """
    return st.column_config.TextColumn(label, default=default, width=width, pinned=pinned, alignment="right")


def number_cells(values: Sequence[float]) -> "pd.Series":
    import pandas as pd

    return pd.Series([repr(float(value)).removesuffix(".0") for value in values], dtype="str")


def filled(table: "pd.DataFrame", column: str, empty: str, unread: str) -> list[float]:
    """The numbers in a `number_column`, once every cell has one.

    `empty` and `unread` are the sentences for a cell that has none, with {row} and {cell} to fill in.
    """
    numbers = []
    for row, cell in enumerate(table[column].fillna("").tolist(), 1):
        if not cell.strip():
            raise InputError(joined([empty.format(row=row), tr("Fill it in, or delete the row.")]))
        if (number := read_number(cell)) is None:
            raise InputError(joined([unread.format(row=row, cell=cell[:40]), tr("Type a number that is 0 or more.")]))
        numbers.append(number)
    return numbers


def matched(old: Sequence[str], new: Sequence[str]) -> list[int | None]:
    """Where each new name was among the old. With as many as before one was renamed, so they go by position.

    >>> matched("ABC", "AXC"), matched("ABC", "BC"), matched("AB", "ABC")
    ([0, 1, 2], [1, 2], [0, 1, None])
    """
    places = {name: k for k, name in enumerate(old)}
    return list(range(len(new))) if len(old) == len(new) else [places.get(name) for name in new]


def side_by_side() -> Any:
    return st.container(horizontal=True, gap="xsmall", wrap=False, vertical_alignment="bottom")
