"""Widgets that begin from a part of a scenario, and keep their values until another scenario is opened."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from emcore.errors import InputError
from emcore.ui.session import Lab

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


@dataclass(frozen=True)
class Form:
    """Each method takes the name of one of `part`'s fields."""

    lab: Lab
    part: Any

    def _common(self, name: str, more: Mapping[str, Any]) -> dict[str, Any]:
        return {"key": self.lab.key(f"{type(self.part).__name__} {name}"), "persist_state": "session", **more}

    def number(self, name: str, label: str, low: Any, high: Any, first: int = 0, **more: Any) -> Any:
        """`first` is 1 for an index, which counts from 1 on screen."""
        value = getattr(self.part, name) + first
        # The scenario may hold a value outside the usual range, and the model will say what is wrong with it.
        limits = type(value)(min(low, value)), type(value)(max(high, value))
        return st.number_input(label, *limits, value, **self._common(name, more)) - first

    def text(self, name: str, label: str, value: str | None = None, **more: Any) -> str:
        value = getattr(self.part, name) if value is None else value
        return st.text_input(label, value, **self._common(name, more)) or ""

    def switch(self, name: str, label: str, value: bool | None = None, **more: Any) -> bool:
        return st.toggle(label, getattr(self.part, name) if value is None else value, **self._common(name, more))

    def choice(self, name: str, label: str, options: Mapping[T, str], value: T | None = None, **more: Any) -> T:
        """A row of buttons for a few short options, or else a list."""
        value = getattr(self.part, name) if value is None else value
        more = self._common(name, {"format_func": options.__getitem__, **more})
        if sum(map(len, options.values())) + 4 * len(options) <= 38:
            return st.segmented_control(label, list(options), default=value, required=True, width="stretch", **more)
        return st.selectbox(label, list(options), list(options).index(value), **more)

    def table(
        self,
        name: str,
        first: Callable[[], "pd.DataFrame"],
        columns: Mapping[str, Any],
        shape: object = None,
        reshaped: Callable[["pd.DataFrame", Any], "pd.DataFrame"] = lambda frame, _: frame,
        names: Sequence[str] = (),
        **more: Any,
    ) -> "pd.DataFrame":
        """An editable table. When `shape` changes, `reshaped(table, old shape)` carries the entries over.

        A row without a name gets the first of `names` that is free. Streamlit forgets an editor's edits once it leaves
        the screen, so the edited table becomes the next one's start.
        """
        if name not in self.lab.drafts:
            self.lab.drafts[name] = {"edited": first(), "shape": shape, "n": 0, "lent": []}
        draft, place = self.lab.drafts[name], st.empty()
        more = {"num_rows": "dynamic", "hide_index": True, "row_height": 28, "placeholder": "", **more}

        def edit() -> "pd.DataFrame":
            key = self.lab.key(f"{name} {draft['n']}")
            if key not in st.session_state:
                draft["start"] = draft["edited"].reset_index(drop=True)
            draft["edited"] = place.data_editor(draft["start"], key=key, column_config=columns, **more)
            return draft["edited"]

        if shape != draft["shape"]:
            draft.update(edited=reshaped(draft["edited"], draft["shape"]), shape=shape, n=draft["n"] + 1)
        table = edit()
        if not names:
            return table
        typed = table["name"].fillna("").astype(str).str.strip().tolist()
        free = (name for name in dict.fromkeys([*draft["lent"], *names]) if name not in typed)
        lent = [next(free, "?") for name in typed if not name]
        given = iter(lent)
        table = table.assign(name=[name or next(given) for name in typed])
        # A lent name is written into its cell one run later, so that a name being typed there is not cut off.
        if lent and draft["lent"]:
            draft.update(edited=table, n=draft["n"] + 1, lent=[])
            return edit()
        draft["lent"] = lent
        return table


def filled(table: "pd.DataFrame", column: str, what: str) -> list[Any]:
    """A column's values, once none is missing."""
    if table[column].isna().any():
        row = int(table[column].isna().to_numpy().argmax()) + 1
        raise InputError(f"Row {row} has no {what}. Fill it in, or delete the row.")
    return table[column].tolist()


def matched(old: Sequence[str], new: Sequence[str]) -> list[int | None]:
    """Where each new name was among the old. With as many as before one was renamed, so they go by position.

    >>> matched("ABC", "AXC"), matched("ABC", "BC"), matched("AB", "ABC")
    ([0, 1, 2], [1, 2], [0, 1, None])
    """
    places = {name: k for k, name in enumerate(old)}
    return list(range(len(new))) if len(old) == len(new) else [places.get(name) for name in new]


def side_by_side() -> Any:
    return st.container(horizontal=True, gap="xsmall", wrap=False, vertical_alignment="bottom")
