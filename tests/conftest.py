import gc
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from bl_verify.cli import cli
from bl_verify.language import modules
from tests.folders import SHARED

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# The tests keep both cores busy already; more threads for linear algebra only get in their way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
# As in pyproject.toml, for the runs of pytest that tests start in other folders.
os.environ.setdefault("PYTEST_ADDOPTS", "-p no:pytest-lsp -p no:asyncio")
gc.set_threshold(100_000)  # As the command does.


@pytest.fixture
def shared():
    """The folder of outside cases and data sets, which is no part of this project."""
    if not SHARED.is_dir():
        pytest.skip("the outside cases and data sets (../shared) are absent")
    return SHARED


@pytest.fixture
def run():
    """Run a command in this process; the result has `exit_code`, `stdout` and `stderr`."""

    def invoke(*args, input=None):
        words = [os.fspath(arg) if isinstance(arg, Path) else str(arg) for arg in args]
        return CliRunner().invoke(cli, words, input=input, catch_exceptions=False)

    return invoke


@pytest.fixture(scope="session", autouse=True)
def library_parsed_once():
    """Many tests import the shipped files. A tree is never changed, so they can share one."""
    shipped = {
        path.read_text("utf-8")
        for folder in modules.LIBRARY_FOLDERS
        for path in (modules.library_root() / folder).glob("*.bl")
    }
    parse, trees = modules.parse, {}

    def parse_once(source, start):
        if source.text not in shipped:
            return parse(source, start)
        if source.text not in trees:
            trees[source.text] = parse(source, start)
        return trees[source.text]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(modules, "parse", parse_once)
        yield
