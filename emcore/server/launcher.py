"""The `emstep` command."""

import argparse
import io
import ipaddress
import os
import secrets
import socket
import sys
from collections.abc import Sequence
from pathlib import Path

import psutil
import segno

from emcore.errors import InputError
from emcore.language import ENGLISH, joined, offered, speaking, tr
from emcore.paths import ROOT

CLASSROOM = "EMSTEP_CLASSROOM"  # holds the address that the home page shows


def network_address() -> str:
    """This machine's address on its network, read from its interfaces. Virtual ones come last."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (
            name.lower().startswith(("docker", "br-", "veth", "virbr", "vmnet", "vbox", "tun", "utun", "wg")),
            entry.address,
        )
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
        if not ((ip := ipaddress.ip_address(entry.address)).is_loopback or ip.is_link_local)
    ]
    if not found:
        raise InputError("This machine is on no network, so students could not reach it. Connect it and try again.")
    return min(found, key=lambda pair: pair[0])[1]


def _print_qr_code(address: str) -> None:
    segno.make(address).terminal(code := io.StringIO(), compact=True)
    try:
        code.getvalue().encode(getattr(sys.stdout, "encoding", None) or "utf-8")
    except UnicodeEncodeError:
        print("This console cannot draw the QR code. The home page shows it.", flush=True)
    else:
        print(code.getvalue(), end="", flush=True)


def classroom_flags(flags: Sequence[str]) -> list[str]:
    """Say that the app is open to the network, and give the flags that open it."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for name, default in {"server.port": "8501", "server.baseUrlPath": "", "browser.serverAddress": ""}.items():
        parser.add_argument(f"--{name}", default=default)
    port, base, host = vars(parser.parse_known_args(flags)[0]).values()
    host = host or network_address()
    os.environ[CLASSROOM] = address = f"http://{host}:{port}/{base.strip('/')}"
    print(f"Classroom mode: anyone on this network can open EMstep at {address}", flush=True)
    _print_qr_code(address)
    # A port that is named is never swapped for a free one, so the code above stays right.
    return ["--server.address=0.0.0.0", f"--server.port={port}", f"--browser.serverAddress={host}"]


def _parser(command: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"emstep {command}", description=description)
    parser.add_argument(
        "--lang", choices=offered(), default=ENGLISH, help=f"the language to write in (default: {ENGLISH})"
    )
    return parser


def export(arguments: Sequence[str]) -> None:
    from emcore.course import site

    parser = _parser("export", "Write the lessons and exercises as a static site.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--app-url", help="the address of a running EMstep, for the links that open a lab")
    options = parser.parse_args(arguments)
    with speaking(options.lang):
        home, problems = site.export(options.folder, options.app_url)
        print(tr("Wrote the lessons. Open {page}", page=home))
        if problems:
            raise InputError(joined([tr("Some were left out."), *problems]))


def _topics(text: str) -> list[str]:
    return text.lower().replace(",", " ").split()


def homework(arguments: Sequence[str]) -> None:
    from emcore.course.exercises import TOPICS, USUAL_TOPICS
    from emcore.course.homework import files

    parser = _parser("homework", "Write sheets, a key, an empty table of answers and a Moodle question bank.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--variants", type=int, required=True, help="how many sheets, each with its own numbers")
    parser.add_argument(
        "--seed", type=int, default=secrets.randbelow(2**32), help="keep it from students (default: a random one)"
    )
    choices = f"any of {','.join(TOPICS)} (default: {','.join(USUAL_TOPICS)})"
    parser.add_argument("--topics", type=_topics, default=USUAL_TOPICS, help=choices)
    options = parser.parse_args(arguments)
    with speaking(options.lang):
        made = files.homework(options.topics, options.variants, options.seed)
        made.write(options.folder.expanduser())
        wrote = tr("Wrote set {code} to {folder}.", code=made.code, folder=options.folder)
        print(joined([wrote, tr("Hand out only sheets.html and answers.csv.")]))
        print(tr("To grade it: emstep grade ANSWERS --seed {seed}", seed=options.seed))


def grade(arguments: Sequence[str]) -> None:
    """The grades go to standard output, and all else to standard error."""
    from emcore.course.homework.report import report

    parser = _parser("grade", "Print each student's score and slips as CSV.")
    parser.add_argument("answers", help="a CSV or .xlsx table with the headings of answers.csv")
    parser.add_argument("--seed", type=int, required=True, help="the homework's seed, which is in key.html")
    parser.add_argument("--topics", type=_topics, help="grade only these (default: all that the table has)")
    options = parser.parse_args(arguments)
    with speaking(options.lang):
        graded = report(options.answers, options.seed, options.topics)
        lines = [graded.summary, *graded.notices]
        if graded.slips:
            lines.append(tr("Commonest slips, with their numbers of students:"))
        for students, name, topic in graded.slips[:10]:
            lines.append(f"{students:6}  " + tr("{slip} ({details})", slip=name, details=topic))
        lines += [tr("Warning: {warning}", warning=warning) for warning in graded.warnings]
    if isinstance(sys.stdout, io.TextIOWrapper):
        # UTF-8 brings every name to a file whole. Excel shows translated notes only after a byte-order mark.
        sys.stdout.reconfigure(encoding="utf-8" if options.lang == ENGLISH else "utf-8-sig")
    print(graded.csv(), end="", flush=True)
    print(*lines, sep="\n", file=sys.stderr)


COMMANDS = {"export": export, "homework": homework, "grade": grade}
USAGE = """emstep [--classroom] [Streamlit's flags]
       emstep export FOLDER [--app-url URL] [--lang CODE]
       emstep homework FOLDER --variants N [--seed S] [--topics e-step,m-step,...] [--lang CODE]
       emstep grade ANSWERS --seed S [--lang CODE]"""


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        "emstep",
        usage=USAGE,
        description="Start EMstep, write its lessons and exercises as a static site, or set and grade homework.",
        epilog="Other flags, such as --server.port 8600, go to `streamlit run`.",
        allow_abbrev=False,
    )
    parser.add_argument("--classroom", action="store_true", help="open the app to your network, and show a QR code")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a folder's name may hold letters that the console lacks
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if arguments and arguments[0] in COMMANDS:
            return COMMANDS[arguments[0]](arguments[1:])
        options, flags = parser.parse_known_args(arguments)
        opening = classroom_flags(flags) if options.classroom else []
    except (InputError, OSError) as error:
        parser.exit(1, f"emstep: {error}\n")

    from streamlit.web import cli

    cli.main(["run", str(ROOT / "app.py"), *opening, *flags], prog_name="streamlit")
