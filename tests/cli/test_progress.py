import io
import sys
import time

import pytest

from bl_verify.cli import progress


@pytest.mark.parametrize("terminal", [False, True])
def test_a_long_run_shows_where_it_stands(monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.01)
    with progress.progress() as update:
        update(2, 7, "[bold]claim\a")
        for _ in range(3000):
            if "claim" in stream.getvalue():
                break
            time.sleep(0.01)
    shown = stream.getvalue()
    assert "2/7" in shown and "[bold]claim\\x07" in shown
    assert (shown == "[2/7] [bold]claim\\x07\n") is not terminal


def test_a_quiet_run_logs_no_progress(monkeypatch, run, tmp_path):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.0001)
    monkeypatch.setattr(progress, "_LOG_SECONDS", 0.0001)
    claims = "".join(f"claim c{at} in Product: show X^{at} <= X\n" for at in range(1, 11))
    (tmp_path / "own.bl").write_text(f"var X\n{claims}")
    assert "/10] " in run("check", tmp_path).stderr
    assert run("check", tmp_path, "--quiet").output == "10 checks: 10 as claimed\n"
