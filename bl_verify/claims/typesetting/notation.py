"""The few sentences that let a reader read a document without the manual."""

from __future__ import annotations

from collections.abc import Iterable

from bl_verify.claims.typesetting.blocks import REAL, Block, Entry, Math, Paragraph

_ALWAYS = (
    "Variables are truth values in $[0, 1]${}. A formula stands for its truth value, and where it "
    "is asserted, it says that this value is $1$."
)
# Each is given only if its sign is used.
_SIGNS = {
    r"\&": r"$x \mathbin{\&} y$ is the t-norm",
    r"\to ": r"$x \to y$ is the residuum, which groups to the right",
    r"\leftrightarrow": r"$x \leftrightarrow y$ is $(x \to y) \mathbin{\&} (y \to x)$",
    r"\wedge": r"$x \wedge y$ is the minimum",
    r"\vee": r"$x \vee y$ is the maximum",
    r"\neg ": r"$\neg x$ is $x \to 0$",
    r"{\sim}": r"${\sim}x$ is $1 - x$",
    "oplus": r"$x \oplus y$ is ${\sim}({\sim}x \mathbin{\&} {\sim}y)$",
    "^{(": r"$x^{(n)}$ is the t-norm of $n$ copies of $x$",
    r"\Pr": r"$\Pr(C \mid A)$ is the share of people who meet $C$, among those who meet $A$",
    r"\operatorname{E}": r"$\operatorname{E}(X \mid A)$ is the mean of $X$ over those who meet $A$",
    r"\top": r"$\top$ is $1$",
    r"\bot": r"$\bot$ is $0$",
    r"e_{\inf}": r"$e_{\inf}(s, e)$ is the least $d$ with $s \mathbin{\&} d \ge s \mathbin{\&} e$",
    r"F_{\mathrm{gen}}": r"$F_{\mathrm{gen}}(s, e)$ is $e \to \inf\{d : s \mathbin{\&} d \ge s "
    r"\mathbin{\&} e\}$",
}
_ORDER = {
    "^{(": "powers",
    r"\neg ": r"$\neg$",
    r"{\sim}": r"${\sim}$",
    r"\&": r"$\mathbin{\&}$",
    r"\wedge": r"$\wedge$",
    r"\vee": r"$\vee$",
    r"\to ": r"$\to$",
    r"\leftrightarrow": r"$\leftrightarrow$",
}
_QUANTIFIERS = (
    "A quantifier reaches as far right as it can, but not into the definitions that it names."
)
_PEOPLE = (
    "Each person has $0$ or $1$ for an event, and a value in $[0, 1]$ for a random variable. A "
    "claim is about every finite population with any weights. An assumption does not hold if "
    "nobody meets a condition after one of its bars."
)
_LOGICS = {
    "BL": "A claim is proved in BL if it holds for every continuous t-norm.",
    "MTL": "MTL is the logic of all left-continuous t-norms.",
}
_CERTIFIED = "A certificate has been checked by a small kernel, which uses no solver."
_STANDARD = (
    'Standard form and Equation 5 are those of "Evaluating AI Group Fairness: a Fuzzy Logic '
    'Perspective", Section 3.3, with $S$ for membership and $E$ for discrimination. '
    r"A factor $F$ gives the bias $S \mathbin{\&} E \mathbin{\&} F$, and an imbalance $I$ the bias "
    r"$S \mathbin{\&} I$."
)


def notation(blocks: Iterable[Block]) -> Paragraph:
    entries = [block for block in blocks if isinstance(block, Entry)]
    parts = (part for entry in entries for text in entry.texts() for part in text)
    used = " ".join(part for part in parts if isinstance(part, Math)).replace("\n", " ")
    results = [result for entry in entries for each in entry.findings for result in each.results]
    standard = [_STANDARD] if any(result.kind == "fairness" for result in results) else []
    used = " ".join([used, *standard])
    used = " ".join([used, *(meaning for sign, meaning in _SIGNS.items() if sign in used)])
    signs = [meaning for sign, meaning in _SIGNS.items() if sign in used]
    order = [shown for sign, shown in _ORDER.items() if sign in used]
    has_reals = any(line.label == [REAL] for entry in entries for line in entry.statement)
    sentences = [
        _ALWAYS.format(", unless their item says that they are real" if has_reals else ""),
        *([f"Here {'; '.join(signs)}."] if signs else []),
        *([f"From the tightest, the order is {', '.join(order)}."] if order[1:] else []),
        *([_QUANTIFIERS] if r"\forall" in used or r"\exists" in used else []),
        *([_PEOPLE] if r"\Pr" in used or r"\operatorname{E}" in used else []),
        *(sentence for name, sentence in _LOGICS.items() if any(r.logic == name for r in results)),
        *([_CERTIFIED] if any(result.certified for result in results) else []),
        *standard,
    ]
    pieces = " ".join(sentences).split("$")
    return Paragraph([Math(piece) if at % 2 else piece for at, piece in enumerate(pieces)])
