"""Jobs on a page: each runs in a worker, shows its progress and a Cancel button, and ends when its page does.

Streamlit stops a script at its next call to Streamlit when the user clicks anything or closes the tab. The waiting
loop below makes such calls, so leaving it by any road leaves the job, which ends unless someone else waits for it.
"""

import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from emcore import language
from emcore.errors import InputError
from emcore.language import tr
from emcore.server import parcels, pool
from emcore.ui import tab

T = TypeVar("T")
TICK = 0.25  # seconds between updates of the progress bar, and before it appears


def stream(label: str, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Iterator[Any]:
    """What a generator function yields, as it comes. A function with a `progress` parameter moves the bar.

    Users who make the same call at the same time share one job and its result, so do not change that.
    """
    name = parcels.digest(function, args, kwargs)
    stop_if_cancelled(name)
    with pool.watching(name, function, *args, **kwargs) as job:
        yield from map(job.value, _shown(label, name, job))


def run(label: str, function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    """A function's result, worked out in a worker."""
    [result] = stream(label, function, *args, **kwargs)
    return result


def wrapped(label: str, name: str, function: Callable[..., Any], *args: Any, slow: bool = False) -> list[bytes]:
    """The parcels of a function's result or items. `name` is a digest of the call, and `slow` is as in `pool.Job`."""
    with pool.watching(name, function, *args, slow=slow) as job:
        return [job.parcels[number] for number in _shown(label, name, job)]


def for_download(function: Callable[..., T], *args: Any) -> Callable[[], T]:
    """What to give `st.download_button`: at the click it runs the function in a worker, while the tab stays open."""
    context = get_script_run_ctx(suppress_warning=True)
    session = context.session_id if context else None

    def content() -> T:
        with pool.watching(parcels.digest(function, args, {}), function, *args) as job:
            while not job.finished:
                if session and not runtime.get_instance().is_active_session(session):
                    raise InputError("The tab that asked for this download has closed.")
                job.wait(TICK)
            if job.error:
                raise job.error
            return job.value(0)

    return language.bound(content)


def stop_if_cancelled(name: str) -> None:
    """End the page at a cancelled job that it asks for by itself, such as its run, with a button to start it again.

    A job that a button started is not asked for in the run that follows its Cancel, and so is not held back.
    """
    cancelled = st.session_state.setdefault("cancelled jobs", set())
    if st.session_state.get(f"cancel {name}"):
        cancelled.add(name)
    if name in cancelled:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(tr("You cancelled this. Change a setting, or run it again."), width="content")
            st.button(tr("Run it again"), on_click=cancelled.discard, args=(name,))
        tab.save()
        st.stop()


def _shown(label: str, name: str, job: pool.Job) -> Iterator[int]:
    """The number of each of a job's parcels as it comes, with a bar on the page meanwhile."""
    tab.save()
    began = drawn = time.monotonic()
    holder, bar, seen = None, None, 0
    while not job.finished or seen < len(job.parcels):
        job.wait(TICK, seen)
        if seen < len(job.parcels):
            yield seen
            seen += 1
        if not job.finished and time.monotonic() >= drawn + TICK:
            if bar is None:
                holder = st.empty()
                with holder.container(horizontal=True, vertical_alignment="center"):
                    bar = st.empty()
                    st.button(tr("Cancel"), key=f"cancel {name}")
            drawn = time.monotonic()
            if place := job.place_in_queue():
                bar.progress(0.0, tr("The server is busy. You are number {place} in the queue.", place=place))
            else:
                bar.progress(
                    job.done,
                    tr("{label} {seconds:.0f} s", label=label, seconds=drawn - began) if drawn > began + 2 else label,
                )
    if holder:
        holder.empty()
    if job.error:
        raise job.error
