"""One table of rules, as a Pygments lexer and as a TextMate grammar.

Pygments imports this to look up any language, so it imports nothing else of ours. After a change,
`python -m bl_verify.editor.highlighting > editors/vscode/bl.tmLanguage.json` renews the grammar.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from pygments.lexer import RegexLexer, bygroups, default
from pygments.token import (
    Comment,
    Keyword,
    Name,
    Number,
    Operator,
    Punctuation,
    String,
    Whitespace,
    _TokenType,
)

DECLARING = "def|claim|refute|fairness|axiom|lemma|tnorm"
# An operand or a name follows each of these.
LEADING = (
    "var|real|event|random|assume|let|using|have|show|calc|factor|imbalance|bias|membership"
    "|discrimination|against|expect|conjunction|residuum|by|rescaled"
)
FUNCTIONS = "min|max|abs|sqrt|log|exp|e_inf|F_gen|conj|disj|sum|prod|mean|Pr|inf|sup"
OTHER = "import|proof|qed"
_CONTROL, _CONNECTING = "if|then|else|for|in", "not|and|or|implies|iff"
_LOGICS = "G(?:o|ö|oe)del|Product|[LŁ]ukasiewicz|BL|MTL"

NAME = r"[^\W\d²³¹¼-¾⁰-ⁿ⅐-⅞][^\W²³¹¼-¾⁰-ⁿ⅐-⅞]*['′’]*"
_END = r"(?![\w'′’])"
_UNRESERVED = rf"(?!(?:{_CONTROL}|{_CONNECTING}|True|False){_END}){NAME}"
# No operand starts like this, so a word before it is a name.
_NO_OPERATOR = r"(?!\s*[&⋆⊗→⇒↔⇔∧∨⊕|\\/*·×+^<>=≤≥≠,)\]\[]|\s*(?:->|!=))"
_SIGNS = r"<->|->|\|-|[<>!=]=|\*\*|/\\|\\/|\.\.|[-−+*·×/^&⋆⊗|∨⊕∧→⇒↔⇔!¬~∼<>=≤≥≠⊢]"
# Where an operand must come, these words are names.
_UNRESERVED_KEYWORD = rf"(?:{DECLARING}|{LEADING}|{OTHER}){_END}"
_COMMENT = r"#.*"

_SCOPES = {
    Comment.Single: "comment.line.number-sign",
    String.Double: "string.quoted.double",
    Number: "constant.numeric",
    Keyword: "keyword.control",
    Keyword.Declaration: "storage.type",
    Keyword.Constant: "constant.language",
    Operator: "keyword.operator",
    Operator.Word: "keyword.operator.expression",
    Punctuation: "punctuation",
    Name.Function: "entity.name.function",
    Name.Builtin: "support.function",
    Name.Class: "support.type",
    Name: "variable.other",
}


class _Rule(NamedTuple):
    """A pattern with a kind for each of its groups, and whether an operand must follow it."""

    pattern: str
    kinds: tuple[_TokenType, ...]
    wants_operand: bool = False


_RULES = (
    _Rule(f"({_COMMENT})", (Comment.Single,)),
    _Rule(r'("[^"\n]*")', (String.Double,)),
    _Rule(r"((?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)", (Number,)),
    _Rule(
        rf"({DECLARING})([ \t]+)({_UNRESERVED})", (Keyword.Declaration, Whitespace, Name.Function)
    ),
    _Rule(
        rf"({DECLARING}|var|real|event|random){_END}{_NO_OPERATOR}", (Keyword.Declaration,), True
    ),
    _Rule(rf"({LEADING}){_END}{_NO_OPERATOR}", (Keyword,), True),
    _Rule(rf"({OTHER}){_END}{_NO_OPERATOR}", (Keyword,)),
    _Rule(rf"([∀∃]|(?:forall|exists)(?=\s+{_UNRESERVED}\s*(?:[:,]|in{_END})))", (Keyword,), True),
    _Rule(rf"({_CONTROL}){_END}", (Keyword,), True),
    _Rule(rf"({_CONNECTING}){_END}", (Operator.Word,), True),
    _Rule(rf"([⊤⊥]|(?:True|False){_END})", (Keyword.Constant,)),
    _Rule(rf"({FUNCTIONS})(?=\s*\()", (Name.Builtin,)),
    _Rule(rf"({_LOGICS}){_END}", (Name.Class,)),
    _Rule(f"({NAME})", (Name,)),
    _Rule(f"({_SIGNS})", (Operator,), True),
    _Rule(r"([(\[,.])", (Punctuation,), True),
    _Rule(r"([)\]:])", (Punctuation,)),
)


class BlLexer(RegexLexer):  # type: ignore[misc]
    """The `.bl` files of bl-verify."""

    name = "bl-verify"
    aliases = ["bl", "bl-verify"]  # noqa: RUF012
    filenames = ["*.bl"]  # noqa: RUF012
    tokens = {  # noqa: RUF012
        "root": [
            (r"[\s\ufeff]+", Whitespace),
            *(
                (rule.pattern, bygroups(*rule.kinds), *["operand"] * rule.wants_operand)
                for rule in _RULES
            ),
        ],
        "operand": [
            (r"\s+", Whitespace),
            (_COMMENT, Comment.Single),
            (_UNRESERVED_KEYWORD, Name, "#pop"),
            default("#pop"),
        ],
    }


def textmate_grammar() -> dict[str, Any]:
    def captures(*kinds: _TokenType) -> dict[str, Any]:
        named = ((at, kind) for at, kind in enumerate(kinds, 1) if kind is not Whitespace)
        return {str(at): {"name": f"{_SCOPES[kind]}.bl"} for at, kind in named}

    patterns = [
        {
            "begin": rule.pattern,
            "beginCaptures": captures(*rule.kinds),
            "end": rf"({_UNRESERVED_KEYWORD})|(?=[^\s#])",
            "endCaptures": captures(Name),
            "patterns": [{"match": f"({_COMMENT})", "captures": captures(Comment.Single)}],
        }
        if rule.wants_operand
        else {"match": rule.pattern, "captures": captures(*rule.kinds)}
        for rule in _RULES
    ]
    return {"name": "bl-verify", "scopeName": "source.bl", "patterns": patterns}


if __name__ == "__main__":
    import json

    print(json.dumps(textmate_grammar(), indent=2))
