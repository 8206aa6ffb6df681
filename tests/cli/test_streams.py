import errno
import io
import os
import subprocess
import sys

import pytest

from bl_verify.cli import streams

pytestmark = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
FULL = "error: cannot write to standard output: No space left on device\n"


def shell(line, **given):
    command = ["sh", "-c", f'exec "$0" -m bl_verify {line}', sys.executable]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, **given)
    return done.returncode, done.stderr


@pytest.mark.parametrize(
    ("line", "code", "error"),
    [
        ("--version >/dev/full", 2, FULL),
        ("check --help >/dev/full", 2, FULL),
        ("prove X --logic BL >/dev/full", 2, FULL),
        ("--version >/dev/full 2>/dev/full", 2, ""),
        ("prove True --logic BL >&-", 0, ""),
        ("prove X --logic BL <&- >&- 2>&-", 1, ""),
        ("nonsense 2>/dev/full", 2, ""),
        ("--nonsense 2>/dev/full", 2, ""),
        ("choose-logic --vanishes --degrees >/dev/null 2>/dev/full", 0, ""),
        ("choose-logic <&- 2>&-", 2, ""),
    ],
)
def test_a_full_or_closed_stream(line, code, error):
    assert shell(line) == (code, error)


@pytest.mark.parametrize(("line", "code"), [("--help", 0), ("eval 1", 0), ("eval 1/0", 1)])
def test_a_pipe_that_nobody_reads_changes_no_exit_code(line, code):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert shell(line, stdout=pipe) == (code, "")


def test_output_that_is_cut_short_is_an_error(tmp_path):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    env = os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    code, error = shell("check --help >help.txt", cwd=tmp_path, env=env, preexec_fn=cap)
    assert (code, error) == (2, "error: cannot write to standard output: File too large\n")


def test_as_on_windows_output_is_utf_8_and_an_unread_pipe_is_no_error(monkeypatch):
    written = []

    class Pipe(io.BytesIO):
        def write(self, data):
            written.append(bytes(data))
            raise OSError(errno.EINVAL, "Invalid argument")

        def fileno(self):
            return 1

    with monkeypatch.context() as patch, pytest.raises(SystemExit) as ended:
        patch.delenv("PYTHONIOENCODING", raising=False)
        patch.setattr(streams, "open", lambda *_, **__: Pipe(), raising=False)
        patch.setattr(streams, "_discard", lambda _: patch.setattr(Pipe, "write", io.BytesIO.write))
        for name in ("stdout", "stderr"):
            patch.setattr(sys, name, io.TextIOWrapper(io.BytesIO(), "cp1252"))
        patch.setattr(sys, "platform", "win32")
        with streams.guarded_streams():
            print("Łódź")
            sys.exit(1)
    assert (ended.value.code, written) == (1, ["Łódź\n".encode()])
