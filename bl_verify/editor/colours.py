"""The lexer's tokens as semantic tokens, for editors that read no TextMate grammar."""

from __future__ import annotations

import re

from lsprotocol.types import SemanticTokens, SemanticTokensLegend
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from bl_verify.editor.highlighting import BlLexer
from bl_verify.editor.positions import Positions

# An editor asks again after each edit, so only the start of a huge file is coloured.
_MOST_CHARACTERS = 200_000
_TYPES = {
    Comment.Single: "comment",
    String.Double: "string",
    **dict.fromkeys((Number, Keyword.Constant), "number"),
    **dict.fromkeys((Keyword, Keyword.Declaration, Operator.Word), "keyword"),
    Operator: "operator",
    **dict.fromkeys((Name.Function, Name.Builtin), "function"),
    Name.Class: "type",
}
LEGEND = SemanticTokensLegend(list(dict.fromkeys(_TYPES.values())), [])


def semantic_tokens(positions: Positions) -> SemanticTokens:
    """Five numbers for each token, which count from the token before."""
    text = re.sub("\r\n?", "\n", positions.text[:_MOST_CHARACTERS])
    data: list[int] = []
    rows = columns = 0
    for _, kind, word in BlLexer().get_tokens_unprocessed(text):
        if kind in _TYPES:
            data += rows, columns, positions.units(word), LEGEND.token_types.index(_TYPES[kind]), 0
            rows = columns = 0
        if "\n" in word:
            rows, columns = rows + word.count("\n"), 0
        columns += positions.units(word.rpartition("\n")[2])
    return SemanticTokens(data)
