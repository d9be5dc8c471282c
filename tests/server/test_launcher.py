import io
import os
import socket
import sys
import tomllib
from types import SimpleNamespace

import pytest
from streamlit.web import cli

from emcore.paths import ROOT
from emcore.server import launcher


@pytest.fixture
def started(monkeypatch):
    """The arguments that Streamlit would get, on a machine with made-up interfaces. Nothing listens."""
    calls, interfaces = [], {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.0.2.7"}
    addresses = {name: [SimpleNamespace(family=socket.AF_INET, address=ip)] for name, ip in interfaces.items()}
    monkeypatch.setattr(cli, "main", lambda arguments, **_: calls.extend(arguments))
    monkeypatch.setattr(launcher.psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(launcher.psutil, "net_if_stats", lambda: dict.fromkeys(addresses, SimpleNamespace(isup=True)))
    monkeypatch.setenv(launcher.CLASSROOM, "")
    return calls


def test_by_default_it_stays_on_loopback_and_passes_flags_through(started):
    launcher.main(["--server.port", "8600"])
    assert started == ["run", str(ROOT / "app.py"), "--server.port", "8600"]
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text("utf-8"))
    assert config["server"]["address"] == "127.0.0.1"
    assert not config["server"]["showEmailPrompt"] and not config["browser"]["gatherUsageStats"]


def test_classroom_mode_opens_it_and_says_where(started, capsys):
    launcher.main(["--classroom", "--server.port", "8600"])
    assert "--server.address=0.0.0.0" in started
    assert os.environ[launcher.CLASSROOM] == "http://192.0.2.7:8600/"
    assert "anyone on this network can open EMstep at http://192.0.2.7:8600/" in capsys.readouterr().out


def test_export_writes_the_lessons(tmp_path):
    launcher.main(["export", str(tmp_path / "site")])
    assert (tmp_path / "site" / "index.html").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "gbk", "ascii"])
def test_classroom_mode_starts_on_any_console(started, monkeypatch, encoding):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(console := io.BytesIO(), encoding))
    launcher.main(["--classroom", "--server.baseUrlPath", "课"])
    printed = console.getvalue().decode(encoding)
    assert "--server.address=0.0.0.0" in started and "http://192.0.2.7:8501/" in printed
    assert ("█" if encoding == "utf-8" else "The home page shows it") in printed
