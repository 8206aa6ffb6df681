"""An item's or a definition's tree as lines: its clauses, links and steps."""

from __future__ import annotations

from collections.abc import Iterator

from bl_verify.base import limits
from bl_verify.base.errors import InputError
from bl_verify.claims.typesetting.blocks import REAL, Code, Line, Math, Text
from bl_verify.claims.typesetting.formulas import BREAK, sign, typeset
from bl_verify.claims.typesetting.names import Names, logic_name
from bl_verify.language.parser import Node, parse
from bl_verify.language.scope import Definition, Scope, bounds_of
from bl_verify.language.source import Source
from bl_verify.logic.instances import indices_of
from bl_verify.logic.terms import Term
from bl_verify.logic.variables import EVENTS, RANDOM, VariableRange

# A line, and where in the source it starts.
Placed = tuple[int, Line]
_STAND_FOR = {"membership": "S", "discrimination": "E"}
_AGAINST = {
    "highest": "the group whose rate is the highest",
    "furthest": "the group whose rate is the furthest from its own",
    "rest": "all other people",
}


class Lines:
    """Sets what one file says."""

    def __init__(self, scope: Scope, names: Names) -> None:
        self.source, self.names = scope.source, names
        self.defined = {
            word for word, to in scope.names.items() if isinstance(to, Definition) and not to.shape
        }
        self.defined |= scope.biases.keys() - scope.names.keys()

    def formula(self, node: Node, source: Source | None = None) -> Math | Code:
        """Past the limits, which TeX and the converter have too, it stays as it was written."""
        if node.end - node.start <= limits.TYPESET_CHARACTERS:
            done = typeset(node, self.names, self.defined)
            if done.depth <= limits.TYPESET_NESTING:
                return Math(done.text)
        return Code(" ".join((source or self.source).text[node.start : node.end].split()))

    def text(self, written: str) -> Math | Code:
        """A formula out of a result. One that is cut short does not parse."""
        try:
            source = Source("<result>", written)
            return self.formula(parse(source, "expression").children[0], source)
        except InputError:
            return Code(written)

    def scope(self, node: Node) -> Text:
        """What follows an item's name: its system, its parameters or its sizes."""
        if node.kind in ("axiom", "lemma"):
            return [f" in {logic_name(node.children[1].word)}"]
        if node.kind == "tnorm_item" and (parameters := node.children[3:-2]):
            listed = [part for each in parameters for part in (", ", self.formula(each))]
            return [" with the parameter" + ("s " if parameters[1:] else " "), *listed[1:]]
        text: list[str] = []
        for name, ends in (each for sizes in node.all("sizes") for each in bounds_of(sizes)):
            n, first, *last = (self.formula(each) for each in (name, *ends))
            span = rf"{n} = {first}, \ldots, {last[0]}" if last else rf"{n} \ge {first}"
            text += [(" and " if text else " for ") + ("" if last else "every "), Math(span)]
        return text

    def statement(self, node: Node) -> Iterator[Placed]:
        match node.kind, node.children:
            case "def", _:
                yield self._named(node)
            case "tnorm_item", [_, first, second, *_, conjunction, residuum]:
                x, y = self.formula(first), self.formula(second)
                yield self._definition(f"{x} {sign('&')[0]} {y}", conjunction)
                yield self._definition(f"({x} {sign('->')[0]} {y})", residuum)
            case "axiom" | "lemma", [_, _, *rest]:
                given = [
                    each for hypotheses in node.all("hypotheses") for each in hypotheses.children
                ]
                for at, hypothesis in enumerate(given):
                    yield self._line("and" if at else "From", hypothesis)
                yield self._line("infer" if given else "", rest[bool(given)])
            case _:
                yield from self._clauses(node)

    def ranges(self, variables: list[Term]) -> Iterator[Line]:
        """A line for the events among these, one for the random variables, and one for reals."""
        found: dict[VariableRange, dict[str, None]] = {}
        for x in variables:
            dots = [r"\cdot"] * len(indices_of(x))
            found.setdefault(x.value.range, {})[self.names.of(x.value.family).latex(dots)] = None
        parts: list[str] = []
        for range, label in ((EVENTS, "For events"), (RANDOM, "For random")):
            if names := found.pop(range, None):
                yield Line([label], [Math(", ".join(names))])
        for range, names in found.items():
            interval = str(range).replace("inf", r"\infty").replace(",", ", ")
            parts += ["; ", Math(rf"{', '.join(names)} \in {interval}")]
        if parts:
            yield Line([REAL], parts[1:])

    def proof(self, node: Node) -> Iterator[Placed]:
        for step in node.all("step"):
            number, formula, reason = step.children
            rule = "mp" if reason.kind == "mp" else (reason.children or [reason])[0].word
            premises = ", ".join(each.word for each in reason.all("number"))
            cited = f"{rule}({premises})" if premises else rule
            yield step.start, Line([f"{number.word}."], [self.formula(formula)], [cited])

    def _line(self, label: str, node: Node) -> Placed:
        return node.start, Line([label], [self.formula(node)])

    def _named(self, node: Node) -> Placed:
        """A `def` or a `let`. Its name looks as it does where it is used."""
        name, parameters, body = node.children
        listed = [self.names.of(each.word).latex() for each in parameters.children]
        if parameters.words:
            return self._definition(self.names.of(name.word).latex(listed), body)
        head = self.names.of(name.word, defined=bool(listed) or name.word in self.defined).latex()
        return self._definition(f"{head}({', '.join(listed)})" if listed else head, body)

    def _definition(self, head: str, body: Node) -> Placed:
        formula = self.formula(body)
        if isinstance(formula, Code):
            return body.start, Line([], [Math(f"{head} :="), " ", formula])
        gap = r"\; " if _is_condition(body) else ""
        return body.start, Line([], [Math(f"{head} {gap}:={gap}{BREAK}{formula}")])

    def _use(self, use: Node) -> Placed:
        content = [use.children[0].word]
        for at, setting in enumerate(use.all("setting")):
            variable, value = map(self.formula, setting.children)
            content += [", " if at else " with ", value, " for ", variable]
        for at, (index, ends) in enumerate(bounds_of(use)):
            i, first, last = map(self.formula, (index, *ends))
            content += [" and " if at else ", for each ", i, " from ", first, " to ", last]
        for filter in use.all("filter"):
            content += [" such that ", self.formula(filter.children[0])]
        return use.start, Line(["Using"], content)

    def _clauses(self, item: Node) -> Iterator[Placed]:
        for clause in item.all("part"):
            if letter := _STAND_FOR.get(clause.word):
                value = self.formula(clause.children[0])
                words = [f"the {clause.word} ", Math(letter), " be ", value]
                yield clause.children[0].start, Line(["Let"], words)
        for clause in item.all("against"):
            yield clause.start, Line(["Against"], [_AGAINST[clause.words[1]]])
        premises = item.all("assume", "let", "using", "have")
        for at, clause in enumerate(premises):
            if clause.kind == "let":
                start, line = self._named(clause)
                yield start, line._replace(label=["Let"])
            elif clause.kind == "using":
                yield from map(self._use, clause.children)
            else:
                goes_on = at and premises[at - 1].kind == clause.kind
                yield self._line("and" if goes_on else clause.word.capitalize(), clause.children[0])
        for clause in item.all("part"):
            if clause.word not in _STAND_FOR:
                yield self._line(clause.word.capitalize(), clause.children[0])
        for at, clause in enumerate(item.all("show", "calc")):
            label = "and" if at else "Then" if premises else ""
            chain = clause.children
            if clause.kind == "calc" and len(chain) == 1:
                chain = chain[0].children
            yield self._line(label, chain[0])
            for link, formula in zip(chain[1::2], chain[2::2], strict=True):
                yield link.start, Line([Math(sign(link.word)[0])], [self.formula(formula)])


def _is_condition(body: Node) -> bool:
    """Whether it has signs that could be taken to bind more loosely than `:=`."""
    words = ("not", "and", "or", "implies", "iff")
    return (
        "comparison" in body.kind
        or body.kind == "quantified"
        or body.words[:1] in [[w] for w in words]
    )
