"""Collecting `.bl` files in pytest: one test for each item and logic.

pytest loads this module in every run, so it imports the rest of the package only on meeting a
`.bl` file.
"""

from __future__ import annotations

import os
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal

import pytest

if TYPE_CHECKING:
    from collections.abc import Generator, Iterator
    from pathlib import Path

    from bl_verify.claims.runner.checks import Check
    from bl_verify.claims.runner.execution import Run
    from bl_verify.language.modules import Loader

_LOADER: pytest.StashKey[Loader] = pytest.StashKey()
_RUN: pytest.StashKey[Run] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    timeout = "The solver's seconds for each claim and logic in a .bl file."
    group = parser.getgroup("bl-verify")
    group.addoption("--bl-timeout", type=float, metavar="SECONDS", help=timeout)
    group.addoption("--bl-cross-check", action="store_true", help="Ask cvc5 about each verdict.")
    group.addoption("--bl-certify", action="store_true", help="Have the kernel check each verdict.")
    group.addoption("--bl-certificates", metavar="FILE", help="Certify, and add them to FILE.")
    group.addoption("--bl-recheck", metavar="FILE", help="Use FILE's certificates, and no solver.")
    # An older pytest knows no such type, and a newer one refuses a number in TOML for a string.
    kind: Literal["float", "string"] = "float" if pytest.version_tuple >= (8, 4) else "string"
    parser.addini("bl_timeout", timeout, type=kind, default="")


def pytest_configure(config: pytest.Config) -> None:
    path = config.getoption("bl_certificates")
    if config.getoption("bl_recheck") and (path or config.getoption("bl_cross_check")):
        raise pytest.UsageError("give --bl-recheck without --bl-certificates and --bl-cross-check")
    # Under xdist, only the controller writes.
    if (path or config.getoption("bl_certify")) and not hasattr(config, "workerinput"):
        file = config.invocation_params.dir / path if path else None
        config.pluginmanager.register(_Certificates(file))


class _Certificates:
    """Gathers what reports say of certificates. At the end, it saves them and may exit 3."""

    def __init__(self, path: Path | None) -> None:
        self.path, self.records = path, list[Any]()
        self.uncertified = 0
        if path:
            from bl_verify.base.replacing import CERTIFICATES, require_replaceable
            from bl_verify.claims.certificates.files import earlier_records

            with _exit_on_bad_input():
                require_replaceable(os.fspath(path), CERTIFICATES)
                earlier_records(path)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.records += getattr(report, "bl_records", ())
        self.uncertified += report.failed and getattr(report, "bl_only_uncertified", False)

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        from bl_verify.claims.certificates.files import save_records
        from bl_verify.claims.results.record import Record

        has_failed = exitstatus == pytest.ExitCode.TESTS_FAILED
        if self.path and self.records and (has_failed or exitstatus == pytest.ExitCode.OK):
            with _exit_on_bad_input():
                save_records(self.path, (Record(*each) for each in self.records))
        if has_failed and session.testsfailed == self.uncertified > 0:
            session.exitstatus = 3


@contextmanager
def _exit_on_bad_input() -> Iterator[None]:
    from bl_verify.base.errors import InputError

    try:
        yield
    except InputError as error:
        pytest.exit(str(error), returncode=2)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if isinstance(item, BlItem) and report.when == "call":
        report.bl_records, item.records = item.records, []
        report.bl_only_uncertified = item.only_uncertified


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if not file_path.name.lower().endswith(".bl"):
        return None
    from bl_verify.claims.runner.folders import is_bl_file

    return BlFile.from_parent(parent, path=file_path) if is_bl_file(file_path.name) else None


class BlFile(pytest.File):
    def collect(self) -> Iterator[BlItem]:
        from bl_verify.base.errors import InputError
        from bl_verify.claims.runner.checks import checks_of
        from bl_verify.language.modules import Loader

        loader = self.config.stash.setdefault(_LOADER, Loader())
        try:
            if _RUN not in self.config.stash:
                self.config.stash[_RUN] = _runner(self.config)
            run = self.config.stash[_RUN]
            checks = list(checks_of(loader.load(self.path, _shown(self.path, self.config))))
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for check in checks:
            yield BlItem.from_parent(self, name=check.label, check=check, run=run)


class BlItem(pytest.Item):
    def __init__(self, *, check: Check, run: Run, **given: Any) -> None:
        super().__init__(**given)
        self.check, self.run = check, run
        self.records: list[list[str | None]] = []
        self.only_uncertified = False
        self.funcargs: dict[str, object] = {}  # pytest-lsp fails any item that lacks this.

    def runtest(self) -> None:
        from bl_verify.claims.results.text import failure_text

        result = self.run(self.check)
        self.records = [list(record) for record in result._records]
        self.only_uncertified = result.ok and result.certified is False
        if not result.ok or self.only_uncertified:
            pytest.fail(failure_text(result), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        line = self.check.place and self.check.place.line
        return self.path, (line or 1) - 1, self.name


def _runner(config: pytest.Config) -> Run:
    from bl_verify.base.errors import InputError
    from bl_verify.base.limits import DEFAULT_TIMEOUT
    from bl_verify.claims.runner.cross_check import with_cross_check
    from bl_verify.claims.runner.execution import within

    try:
        given = (config.getoption("bl_timeout"), config.getini("bl_timeout"), DEFAULT_TIMEOUT)
        timeout = float(next(each for each in given if each not in (None, "")))
    except (TypeError, ValueError, pytest.UsageError):
        hint = "give a number of seconds, such as 20"
        raise InputError("the setting bl_timeout is not a number", hint=hint) from None
    if saved := config.getoption("bl_recheck"):
        from bl_verify.claims.certificates.files import read_records
        from bl_verify.claims.certificates.recheck import Rechecker

        return Rechecker(read_records(config.invocation_params.dir / saved), timeout)
    run = (with_cross_check if config.getoption("bl_cross_check") else within)(timeout)
    if (keep := bool(config.getoption("bl_certificates"))) or config.getoption("bl_certify"):
        from bl_verify.claims.certificates.certify import certifying

        return certifying(run, timeout, keep=keep)
    return run


def _shown(path: Path, config: pytest.Config) -> str:
    here = config.invocation_params.dir
    return os.fspath(path.relative_to(here) if path.is_relative_to(here) else path)
