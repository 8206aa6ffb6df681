"""How to spell what a character from a paper or a word processor stands for."""

from __future__ import annotations

import unicodedata

_SPELLED = {
    "-": "‐‑‒–—―⁃˗",
    '"': "“”„‟«»″",
    "'": "‘‚‛´`",
    "..": "…‥⋯",
    "<=": "⩽≦≼⪯",
    ">=": "⩾≧≽⪰",
    "*": "∗∙•⋅✕⨯",
    "/": "÷∕⁄",
    "&": "⊙⨂★",
    "|": "∣│",
    "~": "˜≀",
    "^": "‸",
    "=": "≔≝≜",
    "->": "⟶⟹⊃↦➔➝",
    "<->": "⟷⟺≡",
    "|-": "⊨⊦",
    "in": "∈∊",
    "sqrt(x)": "√",
    "sum(B[i] for i in 1..n)": "∑",
    "prod(B[i] for i in 1..n)": "∏",
    "min(B[i] for i in 1..n)": "⋀",
    "max(B[i] for i in 1..n)": "⋁",
    "not (x <= y)": "≰",
    "not (x >= y)": "≱",
    "abs(x - y) <= 0.01": "≈≃≅",
}
_SPELLINGS = {character: spelling for spelling, all in _SPELLED.items() for character in all}
_ADVICE = {
    "\\": "the minimum is `/\\` and the maximum is `\\/`; in a shell, put them in single quotes",
    "%": "write a percentage as a fraction of 1, such as 0.2",
    **dict.fromkeys("{}⟨⟩", "group with round brackets"),
    ";": "nothing needs to stand between items or clauses, and commas stand between operands",
    '"': "a path stands between two double quotes, on one line",
    "'": "a prime follows a name directly, as in m'; a path stands in double quotes",
    "∞": "a range with no end is written `n in 1..`",
    **dict.fromkeys("←⇐⟵", "write `Y -> X` for `X <- Y`"),
}


def advice_on(character: str) -> str:
    """What to do about a character that is no part of the language."""
    plain = unicodedata.normalize("NFKC", character).replace("⁄", "/")
    if character in _ADVICE:
        return _ADVICE[character]
    if character in _SPELLINGS:
        return f"write `{_SPELLINGS[character]}`"
    if unicodedata.decomposition(character).startswith("<super>"):
        n = plain if plain.isalnum() else "2"
        return f"write a power as `X^{n}`, which repeats `&`, or as `x**{n}`, which repeats `*`"
    if plain != character and plain.isascii():
        return f"write `{plain}`"
    if character.isdecimal():
        return f"write `{int(character)}`, or remove it"
    if unicodedata.category(character) == "Cf":
        return "it cannot be seen; remove it, or type this part again"
    return "remove it, or put it in a comment after `#`"
