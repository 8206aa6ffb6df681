"""An audit as a page, which says what was audited and how."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from bl_verify.base.errors import printable
from bl_verify.base.flags import option_name
from bl_verify.base.version import VERSION
from bl_verify.display.figures import default_style, embed
from bl_verify.display.page import Html, join, page, tag
from bl_verify.display.sections import Section, as_html
from bl_verify.fairness.audit import bias_tables, text
from bl_verify.fairness.audit.figure import draw, panels
from bl_verify.fairness.audit.findings import Findings
from bl_verify.fairness.tables.reading import Reading
from bl_verify.language.printer import show

if TYPE_CHECKING:
    from bl_verify.claims.results.result import Result


_STANDARD_FORM = (
    "The prover checked whether it has a standard form. One that has can never find more bias "
    "than a group's membership and its discrimination allow."
)


class AuditRecord(NamedTuple):
    """What a page says of the run, beyond its findings. A table in memory has no `sha256`.

    `given` has the options that the findings do not keep, by their keywords.
    """

    sha256: str | None
    reading: Reading
    given: Mapping[str, Any]
    verdicts: list[Result]


def audit_page(findings: Findings, record: AuditRecord) -> str:
    answer, tables, details = text.page_sections(findings)
    with default_style():
        pictures = [
            tag("figure", embed(draw([panel], panel.width), panel.title))
            for panel in panels(findings)
        ]
    return page(
        "Fairness audit",
        as_html(answer + tables),
        *pictures,
        _record(findings, record),
        as_html(details),
    )


def _record(findings: Findings, record: AuditRecord) -> Html:
    definition = findings.plan.definition
    if record.sha256 is None:
        table = join([f"{findings.table.capitalize()}, given in Python, with no file."])
    else:
        name, digest = (tag("code", printable(of)) for of in (findings.table, record.sha256))
        table = join(["The table ", name, ", whose SHA-256 is ", digest, "."])
    source = record.given.get("definition") or "axioms/fairness.bl"
    verdicts = Section(paragraphs=bias_tables.verdicts(record.verdicts))
    return join(
        [
            tag("h2", "What was audited, and how"),
            tag("p", table),
            tag("p", f"It was audited by bl-verify {VERSION}, with these options:"),
            _lines(_options(findings, record)),
            *_own_rates(findings),
            tag("p", "The definition of bias is from ", tag("code", printable(source)), ":"),
            _lines(definition.text.expandtabs().split("\n")),
            tag("p", "Written out, the bias is ", tag("code", show(definition.bias, 10_000)), "."),
            tag("p", _STANDARD_FORM),
            as_html([verdicts]),
        ]
    )


def _own_rates(findings: Findings) -> Iterator[Html]:
    for metric in findings.plan.metrics.asked.values():
        if metric.source and metric.rate:
            written = tag("code", show(metric.rate.term, 10_000))
            yield tag("p", "The rate ", tag("code", metric.name), " is ", written, ", from:")
            yield _lines(metric.source.expandtabs().split("\n"))


def _lines(lines: Iterable[str]) -> Html:
    return tag("pre", "\n".join(map(printable, lines)))


def _options(findings: Findings, record: AuditRecord) -> Iterator[str]:
    """A line for each that has a value, whether given or by default."""
    columns, plan = findings.columns, findings.plan
    memberships = [
        f"{'' if name is None else f'{name}='}{'share' if value is None else _spelled(value)}"
        for name, value in plan.membership.items()
    ]
    options = {
        "group": columns.group,
        "marginals": columns.marginals,
        "within": columns.within,
        "bins": [f"{of}={','.join(map(_spelled, cuts))}" for of, cuts in columns.bins.items()],
        "prediction": columns.predictions,
        "each_class": columns.each_class,
        "label": columns.label,
        "score": columns.score,
        "value": columns.value,
        "sample_weight": columns.weight,
        **record.reading._asdict(),
        "threshold": list(columns.thresholds),
        "metric": plan.metric,
        "against": plan.against,
        "min_share": plan.min_share or None,
        "min_size": plan.min_size,
        "confidence": plan.confidence,
        "membership": memberships if "membership" in plan.definition.inputs.values() else None,
        "logic": list(plan.logics),
        **record.given,
        "set": [f"{name}={_spelled(of)}" for name, of in plan.definition.settings.items()],
        "require": [requirement.text for requirement in plan.requirements],
        **(dict(zip(("gate", "fail_under"), plan.gate, strict=True)) if plan.gate else {}),
    }
    for keyword, value in options.items():
        name = option_name(f"--{keyword.replace('_', '-')}")
        values = value if isinstance(value, list | tuple) else [value]
        if value is True:
            yield name
        elif values and value is not None and value is not False:
            yield f"{name:<16} {'; '.join(map(_spelled, values))}"


def _spelled(value: object) -> str:
    if isinstance(value, Fraction):
        return _spelled(float(value)) if Fraction(repr(float(value))) == value else str(value)
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
