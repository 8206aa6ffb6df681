"""The Pygments lexer and the TextMate grammar must read a text as the parser does."""

import json
import re
import tomllib
from pkgutil import resolve_name

import pytest
from pygments.token import Error

from bl_verify.editor import highlighting
from bl_verify.editor.highlighting import BlLexer, textmate_grammar
from bl_verify.language import parser, scope
from bl_verify.language.source import Source
from tests.folders import RELEASED, ROOT

EXTENSION = ROOT / "editors" / "vscode"
TEXTMATE = json.loads((EXTENSION / "bl.tmLanguage.json").read_text("utf-8"))
# With the two stored files, it has every terminal of the grammar, and every sign.
SAMPLE = r"""
var bias, show, forall, m′, claim_, M(), U[,]  # claim c: "
real -1 < real, V[] <= 1/2 real x
event event, G random random
def factor(claim) = claim & bias -> # comment
    show
tnorm T(x, y): conjunction x · y × 1e-3 residuum .5 − x ** 2
refute a in Gödel[0,1/2] + Product[1/2,1] rescaled(1/4:1/2) for n in 1..2:
    assume ∀ X: ∃ Y: ¬X ⋆ ∼Y ⊗ ⊤ → ⊥ ⇒ True ↔ False
    assume exists Z: (forall ∧ Z ∨ Z ⊕ Z | Z ⇔ Z) ≤ Z ≥ Z ≠ Z == Z != Z
    let let = have have let using b(X = bias) for i in 1..2 show forall Y: bias <-> !Y^2 /\ ~Y \/ Y
    calc bias < 1 iff not bias > 0 implies (if bias or bias and show then 1 else 0)
fairness f: membership bias discrimination 1 imbalance -1 against rest expect not-standard
fairness g: bias bias factor factor(1)
axiom A in BL: bias -> 1
lemma l in BL: X, Y |- X proof 1. X by hypothesis 2. bias by mp 1, 1 qed
lemma k in BL: X ⊢ X proof 1. X by l(1) qed
"""
TEXTS = [SAMPLE, *(path.read_text("utf-8") for path in sorted(RELEASED.glob("format_1*.bl")))]
CLASSES = {
    "word": r"Token.Keyword|Token.Operator.Word|keyword.control|storage|constant.language"
    r"|keyword.operator.expression",
    "sign": "Token.Operator|Token.Punctuation|keyword.operator|punctuation",
    "NAME": "Token.Name|variable|entity|support",
    "NUMBER": "Token.Literal.Number|constant.numeric",
    "STRING": "Token.Literal.String|string",
    "comment": "Token.Comment|comment",
}


def class_of(kind):
    return next(name for name, start in CLASSES.items() if re.match(start, str(kind)))


def by_the_parser(text, monkeypatch):
    """Each token, once the parser has decided whether a keyword is a name."""
    lark, tokens = parser._lark(), []
    begin = lark.parse_interactive

    def spying(*args):
        state = begin(*args)
        read = state.iter_parse
        state.iter_parse = lambda: (tokens.append(token) or token for token in read())
        return state

    with monkeypatch.context() as patch:
        patch.setattr(lark, "parse_interactive", spying)
        parser.parse(Source("sample", text), "file")
    return tokens


def expected_class(token):
    if token.type in ("NAME", "NUMBER", "STRING"):
        return token.type
    if token == "mp":  # It is shown like the other rules that a step can cite.
        return "NAME"
    return "word" if token.isalpha() or token in "∀∃⊤⊥" else "sign"


def by_pygments(text):
    tokens = BlLexer().get_tokens_unprocessed(text)
    return [(at, word, class_of(kind)) for at, kind, word in tokens if word.strip()]


def by_textmate(text):
    """TextMate's way: within a line, the earliest match, and of those the first rule."""
    found, inside, offset = [], None, 0
    for line in text.splitlines(keepends=True):
        at = 0
        while True:
            rules = (inside or TEXTMATE)["patterns"]
            tries = [(inside["end"], inside["endCaptures"], None)] if inside else []
            tries += [
                (x["begin"], x["beginCaptures"], x)
                if "begin" in x
                else (x["match"], x["captures"], inside)
                for x in rules
            ]
            matches = [(m, *rest) for p, *rest in tries if (m := re.compile(p).search(line, at))]
            if not matches:
                break
            match, captures, inside = min(matches, key=lambda each: each[0].start())
            for group, capture in captures.items():
                if word := match[int(group)]:
                    found.append(
                        (offset + match.start(int(group)), word, class_of(capture["name"]))
                    )
            at = match.end()
        offset += len(line)
    return found


@pytest.mark.parametrize("highlight", [by_pygments, by_textmate])
@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_each_token_is_what_the_parser_takes_it_for(highlight, text, monkeypatch):
    tokens = by_the_parser(text, monkeypatch)
    expected = [(t.start_pos, text[t.start_pos : t.end_pos], expected_class(t)) for t in tokens]
    assert [token for token in highlight(text) if token[2] != "comment"] == expected


def test_the_texts_have_every_terminal_and_every_sign(monkeypatch):
    tokens = [token for text in TEXTS for token in by_the_parser(text, monkeypatch)]
    lark = parser._lark()
    terminals = [each for each in lark.terminals if each.name not in lark.lexer_conf.ignore]
    assert {each.name for each in terminals} == {token.type for token in tokens}
    patterns = "".join(each.pattern.value for each in terminals if each.name != "NAME")
    assert {sign for sign in patterns if not sign.isascii()} <= set(tokens)


def test_the_predefined_functions_are_the_languages():
    known = {*scope.PREDEFINED, *scope.FOLDS, *scope.EXTREMES, *parser.AVERAGE_NAMES}
    assert set(highlighting.FUNCTIONS.split("|")) == known


def test_a_foreign_character_is_an_error_and_no_text_is_lost():
    tokens = list(BlLexer().get_tokens("claim c: show X² & $\n"))
    assert [word for kind, word in tokens if kind is Error] == ["²", "$"]
    assert "".join(word for _, word in tokens) == "claim c: show X² & $\n"


def test_the_extension_and_the_entry_point_are_current():
    assert textmate_grammar() == TEXTMATE
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert resolve_name(project["entry-points"]["pygments.lexers"]["bl"]) is BlLexer
    manifest = json.loads((EXTENSION / "package.json").read_text("utf-8"))
    assert manifest["version"] == project["version"]
    assert manifest["contributes"]["grammars"][0]["scopeName"] == TEXTMATE["scopeName"]
