"""What to tell someone whose text does not parse."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from bl_verify.base.errors import InputError, did_you_mean
from bl_verify.language.spellings import advice_on

if TYPE_CHECKING:
    from lark import Token

    from bl_verify.language.source import Source

# These are never names. Every other keyword is a name wherever an operand can start.
RESERVED = frozenset(
    {"True", "False", "not", "and", "or", "implies", "iff", "if", "then", "else", "for", "in"}
)
_VARIABLES = ("var", "real", "event", "random")
_ITEMS = ("import", *_VARIABLES, "def", "claim", "refute", "fairness", "axiom", "lemma")
_CLAUSES = ("assume", "let", "using", "have", "show", "calc")
_PARTS = ("factor", "imbalance", "bias", "membership", "discrimination", "against", "expect")
KEYWORDS = (*_ITEMS, *_CLAUSES, *_PARTS, "proof", "by", "qed")
_OF_A_TNORM = {"_CONJUNCTION": "conjunction", "_RESIDUUM_WORD": "residuum"}
_SIGNS = {"RPAR": ")", "RSQB": "]", "COLON": ":", "THEN": "then", "ELSE": "else", "DOT": "."}

_PAIRS = {
    ("=", ">"): "write `->` for the residuum, `implies` between conditions, or `>=`",
    ("<=", ">"): "write `<->` between formulas, or `iff` between conditions",
    ("=", "<"): "write `<=`",
    ("<", ">"): "write `!=`",
    ("&", "&"): "write `&` for the t-norm, or `and` between conditions",
    ("/", "/"): "a comment starts with `#`",
}
_SECOND_OF_ITS_KIND = {
    "BIRESIDUUM": "`<->` does not chain: add brackets to say which comes first",
    "IFF": "`iff` does not chain: add brackets to say which comes first",
    "POWER": "powers do not chain: add brackets to say which comes first",
}


def unexpected_character(source: Source, at: int) -> InputError:
    character = source.text[at]
    hint = advice_on(character)
    cause = f"the character `{character}` (U+{ord(character):04X}) is no part of the language"
    return InputError(cause, source.place(at, at + 1), hint)


def unexpected_token(
    source: Source, seen: list[Token], ended: str | None, accepted: set[str]
) -> InputError:
    """`seen` holds the tokens so far; its last does not fit, unless something has `ended`."""
    if not seen:
        return InputError("there is nothing here", source.place(0, 1), _expected(accepted))
    last = seen[-1]
    start, end = last.start_pos or 0, last.end_pos or 0
    if ended:
        cause = f"{ended} ends too soon, after `{last.value[:40]}`"
        return InputError(cause, source.place(end, end + 1), _expected(accepted))
    before = seen[-2] if len(seen) > 1 else None
    hint = _likely_slip(before, last, accepted) or _expected(accepted)
    if comma := _decimal_comma(source, before, last):
        hint = f"for a decimal, write `{comma}`"
    return InputError(f"`{last.value[:40]}` cannot stand here", source.place(start, end), hint)


def _decimal_comma(source: Source, before: Token | None, token: Token) -> str | None:
    """The number, with a point, if this token is a comma between digits."""
    digits = re.match("[0-9]+", source.text[token.end_pos :])
    touches = before and before.value.isdecimal() and before.end_pos == token.start_pos
    return f"{before}.{digits[0]}" if token.value == "," and touches and digits else None


def _likely_slip(before: Token | None, token: Token, accepted: set[str]) -> str | None:
    previous = before.value if before else ""
    after_operand, wants_operand = "TNORM" in accepted, "TRUE" in accepted
    if (previous, token.value) in _PAIRS:
        return _PAIRS[previous, token.value]
    if before and before.type == "NAME" and previous in KEYWORDS and before.column == 1:
        return f"what comes before `{previous}` is unfinished, so it was read as a name"
    if token.type == "BAR":
        return "write `Pr(C | A)` or `mean(X | A)`; the t-conorm there is `⊕`, or in brackets"
    if wants_operand and token.value == "|":
        return "write `or` between conditions, and `abs(x)` for a distance; `X | Y` is the t-conorm"
    if previous in ("forall", "exists") and token.type == "NAME":
        return f"write `{previous} {token.value}: …` with a colon, and in brackets inside a formula"
    if previous in ("forall", "exists") and token.type == "COLON":
        return f"name a variable, as in `{previous} X: …`"
    if token.value in ("forall", "exists", "∀", "∃") or (
        wants_operand and token.type in ("IF", "NOT")
    ):
        return f"put brackets around the part that starts with `{token.value}`"
    if wants_operand and previous in ("^", "**") and token.type == "MINUS":
        return "an exponent is a whole number, 0 or more"
    if after_operand and token.type in _SECOND_OF_ITS_KIND:
        return _SECOND_OF_ITS_KIND[token.type]
    if previous == "assume" and "_TURNSTILE" in accepted:
        return "write a lemma's hypotheses before `|-`, as in `X -> Y, Y -> Z |- X -> Z`"
    if token.value in RESERVED and "NAME" in accepted:
        return f"`{token.value}` is a reserved word, and cannot be a name"
    if token.type in ("ASSUME", "USING", "HAVE") and "SHOW" in accepted:
        return "assumptions come before `show` and `calc`; `using` and `have` stand between them"
    if token.type == "IN" and before and before.type == "NAME" and {"USING", "FOR"} <= accepted:
        return f"in `using`, each range has its own `for`, as in `for {previous} in 1..n`"
    if (
        previous in ("..", "in")
        and token.type == "NAME"
        and not wants_operand
        and "NUMBER" in accepted
    ):
        return "a size's range has numbers for its ends; relate two sizes as in `assume k <= n`"
    if before and before.type == "RELATION" and accepted == {"MINUS", "NUMBER"}:
        return "the bound of a `real` is a number; `assume` any other"
    if token.type == "COMMA" and {"SLASH", "$END"} <= accepted and not after_operand:
        return "a bound holds for each name before it; for another, start another `real`"
    if token.type == "LET":
        return "a `let` stands in a claim, before its `show` and `calc`; elsewhere, write `def`"
    if token.type == "NAME":
        words = [word for word in (*KEYWORDS, *RESERVED) if word.upper() in accepted]
        if len(token.value) > 2 and (hint := did_you_mean(token.value, words)):
            return hint
    if after_operand and token.type in ("NAME", "NUMBER", "LPAR"):
        return "an operator such as `&`, `*` or `->` is missing before it"
    if after_operand and token.type == "RPAR" and "RSQB" not in accepted:
        return "no bracket is open here, or an `if` lacks its `then` or `else`"
    return None


def _expected(accepted: set[str]) -> str:
    if "TRUE" in accepted:
        return "expected a name, a number or `(`"
    names = [f"`{sign}`" for kind, sign in _SIGNS.items() if kind in accepted]
    names += [f"`{word}`" for word in (*KEYWORDS, "in", "for") if word.upper() in accepted]
    names += [f"`{word}`" for kind, word in _OF_A_TNORM.items() if kind in accepted]
    for kind, name in (("NAME", "a name"), ("NUMBER", "a number"), ("STRING", 'a "path"')):
        names += [name] if kind in accepted else []
    names += ["an operator"] if "TNORM" in accepted else ["`=`"] if "EQUALS" in accepted else []
    *most, last = names or ["`,`" if "COMMA" in accepted else "something else"]
    return f"expected {', '.join(most)} or {last}" if most else f"expected {last}"
