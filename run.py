"""Install EMstep into .venv if need be, then start it or test it. This needs nothing but Python 3.11 or later.

python run.py [flags]        start the app; the flags are those of `emstep`
python run.py test [flags]   run the tests; the flags are those of pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")


def install(extras: str) -> None:
    """Install the checkout in editable form, unless that is done for these requirements."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = VENV / f"installed-{hashlib.sha256(wanted + extras.encode()).hexdigest()[:12]}"
    if not stamp.exists():
        print("Installing into .venv, which takes a minute the first time…", flush=True)
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        if subprocess.call([BIN / "python", "-m", "pip", "install", "--quiet", "--editable", f".{extras}"], cwd=ROOT):
            sys.exit("The installation failed. pip's message is above.")
        stamp.touch()


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("EMstep needs Python 3.11 or later.")
    testing = arguments[:1] == ["test"]
    install("[dev]" if testing else "")
    if testing:
        os.chdir(ROOT)
    command = [str(BIN / "pytest"), *arguments[1:]] if testing else [str(BIN / "emstep"), *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
