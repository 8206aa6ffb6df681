"""Trees to `.bl` text, with only the brackets that it needs; and such text back to trees."""

from __future__ import annotations

import re

from soundness.forms import ATOM, FOLDS, FORMS, TRUE, Sort
from soundness.trees import EXTREMES, QUANTIFIERS, Tree, as_condition, is_number, words

_TOKEN = re.compile(r"\d+(?:/\d+)?|\w+|<->|->|[<>!]=|\*\*|/\\|\\/|\.\.|\S")
_SIGNS = {"neg": "-", "not": "not "}
_ON_INDICES = {*"ijklmnq+-*=<>", "<=", ">=", "!="}


def spelled(tree: Tree, definitions: list[str], level: int = 0) -> str:
    """Its text, at this level. Each `def` and `let` that it needs joins the list."""

    def text(part: Tree, least: int = 0) -> str:
        return spelled(part, definitions, least)

    own = 0
    match tree:
        case str():
            own, found = FORMS["/"].level if "/" in tree or "-" in tree else ATOM, tree
        case "holds", x:
            return text(x, level)
        case "[]", family, *indices:
            return f"{family}[{', '.join(map(text, indices))}]"
        case "def", name, body, argument:
            applied, meaning = text(argument), text(body)
            definitions.append(f"def D{len(definitions)}({name}) = {meaning}")
            return f"D{len(definitions) - 1}({applied})"
        case "let", body:
            meaning = text(body)
            definitions.append(f"let L{len(definitions)} = {meaning}")
            return f"L{len(definitions) - 1}"
        case "family", body:
            meaning = text(body)
            definitions.append(f"def F{len(definitions)}[h] = {meaning}")
            return f"F{len(definitions) - 1}"
        case "member", body, index:
            family = text(("family", body))
            if len(definitions) % 2:
                return f"{family}[{text(index)}]"
            definitions.append(f"def At{family}(B[], X) = B[X]")
            return f"At{family}({family}, {text(index)})"
        case "if", test, yes, no:
            found = f"if {text(test, 1)} then {text(yes, 1)} else {text(no, 1)}"
        case "forall" | "exists" as word, name, body:
            found = f"{word} {name}: {text(body)}"
        case "inf" | "sup" as word, name, body, test:
            return f"{word}({text(body)} for {name}{'' if test == TRUE else f' if {text(test)}'})"
        case "fold", "forall" | "exists" as word, index, first, last, body:
            found = f"{word} {index} in {text(first)}..{text(last)}: {text(body)}"
        case "fold", word, *_:
            # A sum of sums is spelled with two ranges, and a test of its indices as a filter.
            unit, clauses, tests = FOLDS[word][1], "", []
            while tree[:2] == ("fold", word) and (unit or not clauses) and not tests:
                _, _, index, first, last, tree, *tests = tree
                clauses += f" for {index} in {text(first)}..{text(last)}"
            if not tests and tree[0] == "if" and tree[3] == unit and _is_on_indices(tree[1]):
                tests, tree = [tree[1]], tree[2]
            return f"{word}({text(tree)}{clauses}{''.join(f' if {text(x)}' for x in tests)})"
        case "pow", x, t:
            own, exponent = ATOM - 1, t if _is_real_exponent(t) else ("+", t, ("*", "0", "X"))
            found = f"{text(x, ATOM)}**{text(exponent, ATOM)}"
        case word, *args if FORMS[word].level == ATOM:
            return f"{word}({', '.join(map(text, args))})"
        case word, x:
            own = FORMS[word].level
            found = _SIGNS.get(word, word) + text(x, own)
        case word, x, y:
            own, groups = FORMS[word][:2]
            left, right = text(x, own + (groups != "left")), text(y, own + (groups != "right"))
            found = f"{left}{word}{right}" if own == ATOM - 1 else f"{left} {word} {right}"
    return found if own >= level else f"({found})"


def _is_real_exponent(t: Tree) -> bool:
    """Whether it is no whole number from 0 up, whatever is put for a size or a parameter."""
    if isinstance(t, str):
        return "/" in t or "-" in t if is_number(t) else t[0] in "XYZVrs"
    return t == ("neg", "1") or (
        t[0] in "+-*/" and any(x[0] in "XYZVrs" for x in t[1:] if isinstance(x, str))
    )


def _is_on_indices(test: Tree) -> bool:
    return all(word in _ON_INDICES or word.isdigit() for word in words(test))


def read(text: str) -> Tree:
    reader = _Reader(text)
    tree = reader.expression()
    reader.expect("")
    return tree


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.left = text, ["", *reversed(_TOKEN.findall(text))]

    def takes(self, token: str) -> bool:
        if is_next := self.left[-1] == token:
            self.left.pop()
        return is_next

    def expect(self, token: str) -> None:
        if not self.takes(token):
            raise ValueError(f"`{self.left[-1]}` stands in place of `{token}` in: {self.text}")

    def before(self, token: str, level: int = 0) -> Tree:
        tree = self.expression(level)
        self.expect(token)
        return tree

    def expression(self, level: int = 0) -> Tree:
        tree = self.operand()
        while (form := FORMS.get(self.left[-1])) and level <= form.level < ATOM:
            word = self.left.pop()
            tree = _applied(word, tree, self.expression(form.level + (form.groups != "right")))
        return tree

    def operand(self) -> Tree:
        word = self.left.pop()
        if (sign := "neg" if word == "-" else word) in FORMS and FORMS[sign].groups == "prefix":
            return _applied(sign, self.expression(FORMS[sign].level))
        if word == "(":
            return self.before(")")
        if word == "if":
            return word, as_condition(self.before("then")), self.before("else"), self.expression()
        if word in QUANTIFIERS:
            name = self.left.pop()
            head = ("fold", word, name, *self.ends()) if self.takes("in") else (word, name)
            self.expect(":")
            return *head, as_condition(self.expression())
        if self.takes("["):
            indices = [self.expression()]
            while self.takes(","):
                indices.append(self.expression())
            self.expect("]")
            return "[]", word, *indices
        if is_number(word) or not self.takes("("):
            return word
        tree = self.call(word, self.expression())
        self.expect(")")
        return tree

    def ends(self) -> tuple[Tree, Tree]:
        return self.before(".."), self.expression()

    def call(self, word: str, first: Tree) -> Tree:
        if not self.takes("for"):
            return (word, first, self.expression()) if self.takes(",") else (word, first)
        name = self.left.pop()
        if word in EXTREMES:
            return word, name, first, as_condition(self.expression()) if self.takes("if") else TRUE
        self.expect("in")
        fold = "fold", word, name, *self.ends(), first
        return (*fold, as_condition(self.expression())) if self.takes("if") else fold


def _applied(word: str, *args: Tree) -> Tree:
    return word, *(map(as_condition, args) if FORMS[word].takes is Sort.CONDITION else args)
