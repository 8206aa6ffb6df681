"""Expressions as LaTeX that needs only `amsmath`, with definitions and brackets as written."""

from __future__ import annotations

from collections.abc import Container, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from bl_verify.claims.typesetting.names import Names
from bl_verify.language.expansion import operator
from bl_verify.language.parser import AVERAGE_NAMES, Node, parse
from bl_verify.language.scope import FIXED_NAMES, bounds_of
from bl_verify.language.source import Source
from bl_verify.logic.operations import FUNCTIONS, OPERATIONS, Level
from bl_verify.logic.terms import Op

# Where a line may break. To LaTeX it is a space.
BREAK = "\n"
_LOOSE, _IMPLIED, _OR, _AND, _COMPARED, _ARROW, _LATTICE, _CONORM = range(8)
_SUM, _PRODUCT, _SIGNED, _FRACTION, _ATOM = range(8, 13)
# The operands that get brackets which the language does not need, but a reader does.
_UNCLEAR = {
    _IMPLIED: (_IMPLIED,),
    _OR: (_AND,),
    _COMPARED: (_ARROW,),
    _LATTICE: (_CONORM, _SUM, _PRODUCT),
    _CONORM: (_LATTICE, _SUM, _PRODUCT),
}
# A reader tells fewer levels apart than the language does.
_LEVELS = {
    **dict.fromkeys([Level.IFF, Level.IMPLIES], _IMPLIED),
    Level.OR: _OR,
    Level.AND: _AND,
    Level.RELATION: _COMPARED,
    **dict.fromkeys([Level.BIRESIDUUM, Level.RESIDUUM], _ARROW),
    **dict.fromkeys([Level.JOIN, Level.MEET, Level.TNORM], _LATTICE),
    Level.SUM: _SUM,
    Level.PRODUCT: _PRODUCT,
}
_INFIX = {
    op: (op.row.latex, _LEVELS[op.row.level])
    for op in OPERATIONS
    if op.row.latex and op.row.level in _LEVELS
}
_FOLDS = {
    "conj": r"\mathop{\&}\limits",
    "disj": r"\bigoplus",
    "mean": r"\operatorname*{mean}",
}
_AVERAGES = {"Pr": r"\Pr", "mean": r"\operatorname{E}"}


class Set(NamedTuple):
    """Typeset text, and what is needed to put it inside more.

    `level` is how tightly it binds. If it ends in a big operator, that seems to take in what
    follows by a sign of level `reach` or tighter. `depth` counts nested groups. `inside` is a
    bracketed text without its brackets, and `rows` are those of a list of cases.
    """

    text: str
    level: int = _ATOM
    tall: bool = False
    depth: int = 0
    reach: int = _ATOM
    inside: Set | None = None
    rows: tuple[str, ...] = ()

    @property
    def bare(self) -> Set:
        return self.inside or self

    @property
    def line(self) -> str:
        return self.text.replace(BREAK, " ")

    def within(self, level: int) -> Set:
        return self if self.level >= level else _fenced(self)

    def beside(self, level: int) -> Set:
        return _fenced(self) if self.level in _UNCLEAR.get(level, ()) else self

    def before(self, level: int) -> Set:
        is_connective = _ARROW <= level < _SUM
        return self if self.reach > (_PRODUCT if is_connective else level) else _fenced(self)


def latex(text: str) -> str:
    """One expression of the language, on one line."""
    tree = parse(Source("<expression>", text), "expression").children[0]
    return typeset(tree, Names([tree])).line


def typeset(root: Node, names: Names, defined: Container[str] = ()) -> Set:
    """`defined` has the names that a `def` gives their meaning."""
    setter = _Setter(names, defined)
    for node in reversed(root.walk()):
        setter.done[node] = setter.set(node, [setter.done[child] for child in node.children])
    return setter.done[root].bare


def sign(word: str) -> tuple[str, int]:
    """A binary sign of the language as LaTeX, and its level."""
    return (r"\oplus", _CONORM) if word in ("|", "⊕") else _INFIX[operator(word)]


def clauses(text: str) -> list[str]:
    """Typeset text, cut where a line had best break: at its loosest signs outside all brackets."""
    pieces = text.split(BREAK)
    depths = accumulate(piece.count("(") - piece.count(")") for piece in pieces[:-1])
    levels = {
        at: next((level for end, level in _INFIX.values() if pieces[at].endswith(end)), _LOOSE)
        for at, depth in enumerate(depths)
        if not depth
    }
    loosest = min({*levels.values()} - {_LOOSE}, default=_LOOSE)
    cuts = [0, *(at + 1 for at, level in levels.items() if level <= loosest), len(pieces)]
    return [BREAK.join(pieces[start:end]) for start, end in pairwise(cuts)]


class _Setter:
    def __init__(self, names: Names, defined: Container[str]) -> None:
        self.names, self.defined = names, defined
        self.done: dict[Node, Set] = {}

    def set(self, node: Node, parts: list[Set]) -> Set:
        match node.kind:
            case "number":
                return _number(node.word)
            case "truth":
                return Set(r"\top" if node.word in ("True", "⊤") else r"\bot")
            case "name":
                return Set(self.names.of(node.word, defined=node.word in self.defined).latex())
            case "group":
                return _fenced(parts[0].bare)
            case "index":
                name = self.names.of(node.children[0].word)
                return _group(name.latex(part.line for part in parts[1:]), parts)
            case "call" if node.all("given") or self._is_average(node.children[0].word):
                return self._average(node, [part.bare for part in parts[1:]])
            case "given":
                listed = [part.bare for part in parts]
                return _row(f",{BREAK}".join(each.text for each in listed), _LOOSE, listed)
            case "call":
                return self._call(node.children[0].word, [part.bare for part in parts[1:]])
            case "power":
                return _power(node, *parts)
            case "unary":
                return _unary(node.word, *parts)
            case "binary":
                return _binary(node, *parts)
            case "relation":
                return Set(f"{sign(node.word)[0]}")
            case "comparison":
                parts = [part.beside(_COMPARED) for part in parts]
                text = "".join(p.text + (" ", BREAK)[at % 2] for at, p in enumerate(parts))
                return _row(text.rstrip(), _COMPARED, parts)
            case "conditional":
                return _cases(*(part.bare for part in parts))
            case "fold":
                return self._fold(node, parts[1])
            case "quantified":
                return self._quantified(node, parts[-1].bare)
            case "bound" | "filter":  # Their binder sets them.
                return parts[0]
        raise NotImplementedError(f"no typesetting for `{node.kind}`")

    def _is_average(self, word: str) -> bool:
        return word in AVERAGE_NAMES and word not in self.defined

    def _average(self, node: Node, operands: list[Set]) -> Set:
        """If the name is a file's own, the bar is a t-conorm."""
        word = node.children[0].word
        head, bar = self.names.of(word, defined=True).latex(), sign("|")[0]
        if self._is_average(word):
            head, bar = _AVERAGES[word], r"\mid"
        signs = (f" {bar}" if each.kind == "given" else "," for each in node.children[2:])
        pieces = (f"{x}{BREAK}{each.text}" for x, each in zip(signs, operands[1:], strict=True))
        listed = _fenced(_row("".join([operands[0].text, *pieces]), _LOOSE, operands))
        return _row(head + listed.text, _ATOM, [listed])

    def _call(self, word: str, operands: list[Set]) -> Set:
        is_own = word in self.defined or word in self.names.declared
        is_built_in = word in FUNCTIONS and (word in FIXED_NAMES or not is_own)
        left, _, right = (FUNCTIONS[word].row.latex if is_built_in else "").partition("#")
        if right == "}":
            return _group(f"{left}{operands[0].line}}}", operands)._replace(level=_FRACTION)
        if right not in ("", ")"):
            return _fenced(operands[0], left, right)._replace(inside=None)
        head = left.removesuffix("(") or self.names.of(word, defined=True).latex()
        listed = _fenced(_row(f",{BREAK}".join(each.text for each in operands), _LOOSE, operands))
        return _row(head + listed.text, _ATOM, [listed])

    def _ranges(self, node: Node) -> list[list[Set]]:
        return [[self.done[each] for each in (name, *ends)] for name, ends in bounds_of(node)]

    def _fold(self, node: Node, body: Set) -> Set:
        word, ranges = node.children[0].word, self._ranges(node)
        filters = [self.done[each].bare for each in node.all("filter")]
        big = _FOLDS.get(word, rf"\{word}")
        if len(ranges[0]) == 1:
            big += f"_{{{','.join(name.line for (name,) in ranges)}}}"
            if filters:
                members = _row(f"{body.bare.text} : {filters[0].text}", _LOOSE, [body, *filters])
                body = _fenced(members, r"\left\{", r"\right\}")
        elif len(ranges) == 1 and not filters:
            big += "_{{{}={}}}^{{{}}}".format(*(each.line for each in ranges[0]))
        else:
            rows = [
                rf"{first.line} \le {name.line} \le {last.line}" for name, first, last in ranges
            ]
            stack = r" \\ ".join([*rows, *(each.line for each in filters)])
            big += rf"_{{\substack{{{stack}}}}}"
        is_arithmetic = word in ("sum", "prod", "mean")
        body = body.within(_PRODUCT if is_arithmetic else _SIGNED)
        below = _group("", [*filters, *(each for listed in ranges for each in listed)])
        reach = min(body.reach, _PRODUCT if is_arithmetic else _LATTICE)
        return _row(f"{big} {body.text}", _FRACTION, [below, body])._replace(tall=True, reach=reach)

    def _quantified(self, node: Node, body: Set) -> Set:
        ranges = self._ranges(node)
        bound = r",\, ".join(
            name.line + (rf" \in \{{{ends[0].line}, \ldots, {ends[1].line}\}}" if ends else "")
            for name, *ends in ranges
        )
        quantifier = r"\forall" if node.word in ("forall", "∀") else r"\exists"
        parts = [*(each for listed in ranges for each in listed), body]
        return _row(rf"{quantifier} {bound} :{BREAK}{body.text}", _LOOSE, parts)


def _row(text: str, level: int, parts: Sequence[Set]) -> Set:
    """Parts side by side."""
    tall, depth = any(part.tall for part in parts), max(part.depth for part in parts)
    return Set(text, level, tall, depth, parts[-1].reach)


def _group(text: str, parts: Sequence[Set]) -> Set:
    """Parts inside something that no line break may split."""
    row = _row(text.replace(BREAK, " "), _ATOM, parts)
    return row._replace(depth=row.depth + 1, reach=_ATOM)


def _fenced(inside: Set, left: str = "(", right: str = ")") -> Set:
    """Round brackets grow only if they must, since a line can break inside plain ones."""
    if left == "(" and not inside.tall:
        return Set(f"({inside.text})", depth=inside.depth, inside=inside)
    left, right = (r"\left(", r"\right)") if left == "(" else (left, right)
    return _group(f"{left}{inside.text}{right}", [inside])._replace(inside=inside)


def _number(text: str) -> Set:
    digits, _, exponent = text.lower().partition("e")
    digits = f"0{digits}" if digits.startswith(".") else digits
    if not exponent:
        return Set(digits)
    power = f"10^{{{int(exponent)}}}"
    return Set(power, _FRACTION) if digits == "1" else Set(rf"{digits} \cdot {power}", _PRODUCT)


def _power(node: Node, base: Set, exponent: Set) -> Set:
    """A t-norm's power has its exponent in brackets, to tell it from the arithmetic one."""
    above = exponent.bare.line if node.word == "**" else f"({exponent.bare.line})"
    base = base.within(_ATOM)
    below = f"{{{base.line}}}" if base.text.endswith("'") else base.text
    return _row(f"{below}^{{{above}}}", _FRACTION, [_group("", [exponent]), base])


def _unary(word: str, operand: Set) -> Set:
    if (op := operator(word)) is Op.NOT:
        operand = operand.within(_SIGNED)
        return _row(f"{op.row.latex} {operand.text}", _COMPARED, [operand])
    operand = operand.within(_SIGNED) if operand.text[0] != "-" else _fenced(operand)
    return _row(op.row.latex + operand.text, _SIGNED, [operand])


def _binary(node: Node, left: Set, right: Set) -> Set:
    if node.word == "/":
        is_small = all(child.kind == "number" for child in node.children)
        text = rf"\{'tfrac' if is_small else 'frac'}{{{left.bare.text}}}{{{right.bare.text}}}"
        return _group(text, [left, right])._replace(level=_FRACTION, tall=not is_small)
    text, level = sign(node.word)
    left, right = left.beside(level), right.beside(level)
    if level >= _SUM and right.text[0] == "-":
        right = _fenced(right)
    left, gap = left.before(level), " " if level >= _LATTICE else BREAK
    return _row(f"{left.text} {text}{gap}{right.text}", level, [left, right])


def _cases(test: Set, yes: Set, no: Set) -> Set:
    rest = no.rows or (rf"{no.line} & \text{{otherwise}}",)
    rows = (rf"{yes.line} & \text{{if }} {test.line}", *rest)
    body = r" \\ ".join(rows)
    last = no._replace(depth=no.depth - 1) if no.rows else no
    cases = _group(rf"\begin{{cases}} {body} \end{{cases}}", [test, yes, last])
    return cases._replace(level=_LOOSE, tall=True, rows=rows)
