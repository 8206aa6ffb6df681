"""The textbook z3 encoding: a real for each variable, an if-then-else for each connective, and the
solver's own quantifiers and functions. It imports nothing from the package."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import count, pairwise

from soundness import reals
from soundness.evaluator import Values, listed
from soundness.expansion import is_truth_value
from soundness.forms import FORMS, FUNCTIONS, Sort
from soundness.tnorms import Graph, TNorm, inverse, tnorm_of
from soundness.trees import BINDERS, EXTREMES, Tree, is_number, words

_PRELUDE = """(set-logic ALL)
(define-fun least ((x Real) (y Real)) Real (ite (<= x y) x y))
(define-fun most ((x Real) (y Real)) Real (ite (<= x y) y x))
(define-fun magnitude ((x Real)) Real (most x (- x)))
(define-fun unit ((x Real)) Bool (and (<= 0.0 x) (<= x 1.0)))"""
_CONNECTIVES = {"&": "both", "->": "residuum"}
# How r is tied to x and y, where SMT-LIB has no function for it that suits quantifiers.
_RELATIONS = {
    "sqrt": "(and (<= 0.0 {r}) (= (* {r} {r}) (most 0.0 {x})))",
    "/": "(ite (= {y} 0.0) (= {r} 0.0) (= (* {r} {y}) {x}))",
    "&": "(is_both {x} {y} {r})",
    "->": "(is_residuum {x} {y} {r})",
}
_ON_ORDER = {*_CONNECTIVES, "/\\", "\\/", "min", "max", "if", "0", "1"}


def number(value: Fraction | str) -> str:
    top, bottom = Fraction(value).as_integer_ratio()
    text = f"{abs(top)}.0" if bottom == 1 else f"(/ {abs(top)}.0 {bottom}.0)"
    return text if top >= 0 else f"(- {text})"


def variables(found: set[str]) -> list[str]:
    """The free ones among an expanded tree's words."""
    others = {*FORMS, *BINDERS, "if"}
    return sorted(x for x in found - others if x[0].isalpha() and not x.endswith("."))


def whole_of_bl(claim: Tree) -> str | None:
    """An ordinal sum in which the claim holds just if it holds in BL. There is one, with one more
    component than variables, if it has no constant, `~`, arithmetic, `e_inf` or quantifier."""
    names = variables(found := words(claim))
    rest = found - {*names} - _ON_ORDER
    if any(map(reals.is_real, names)):
        return None
    if not all(word in FORMS and FORMS[word].gives is Sort.CONDITION for word in rest):
        return None
    ends = (Fraction(k, len(names) + 1) for k in range(len(names) + 2))
    return " + ".join(f"Lukasiewicz[{a},{b}]" for a, b in pairwise(ends))


def _through(points: Graph) -> str:
    result = number(points[-1][1])
    for (x0, y0), (x1, y1) in reversed(list(pairwise(points))):
        line = f"(+ {number(y0)} (* {number((y1 - y0) / (x1 - x0))} (- x {number(x0)})))"
        result = f"(ite (<= x {number(x1)}) {line} {result})"
    return f"(ite (<= x {number(points[0][0])}) {number(points[0][1])} {result})"


def _quotients(tnorm: TNorm) -> tuple[tuple[str, str], tuple[str, str]]:
    """In `x` and `y`: the conjunction, and the residuum for x > y, each with its divisor."""
    k, both, residuum, divisor = number(tnorm.parameter), "(least x y)", "y", "1.0"
    match tnorm.name, tnorm.components:
        case "NilpotentMinimum", _:
            both, residuum = "(ite (<= (+ x y) 1.0) 0.0 (least x y))", "(most (- 1.0 x) y)"
        case "Hamacher", _:
            below = f"(ite (= x 0.0) 1.0 (- 1.0 (* (- 1.0 {k}) (- 1.0 x) (- 1.0 y))))"
            above = f"(* y (- 1.0 (* (- 1.0 {k}) (- 1.0 x))))"
            return ("(* x y)", below), (above, f"(+ x (* (- {k} 1.0) y (- 1.0 x)))")
        case "SugenoWeber", _:
            scale = number(1 / (1 + tnorm.parameter))
            both = f"(most 0.0 (* {scale} (+ x y (- 1.0) (* {k} x y))))"
            residuum, divisor = f"(+ (- 1.0 x) y (* {k} y))", f"(+ 1.0 (* {k} x))"
        case _, [("Product", 0, 1)]:
            return ("(* x y)", "1.0"), ("y", "x")
        case _, [("Lukasiewicz", 0, 1)]:
            return ("(most 0.0 (- (+ x y) 1.0))", "1.0"), ("(+ (- 1.0 x) y)", "1.0")
    for a, b, c, d, z in (map(number, cell) for cell in tnorm.cells):
        row = f"(< {a} x) (<= x {b})"
        both = f"(ite (and {row} (< {c} y) (<= y {d})) {z} {both})"
        residuum = f"(ite (and {row} (<= {z} y) (< y {d})) {d} {residuum})"
    for kind, low, high in tnorm.components:
        a, b, scale = number(low), number(high), number(1 / (high - low))
        inside = f"(and (<= {a} x {b}) (<= {a} y {b}))"
        if kind == "Product":
            both = f"(ite {inside} (+ {a} (* {scale} (- x {a}) (- y {a}))) {both})"
            above = f"(+ (* {a} (- x {a})) (* (- {b} {a}) (- y {a})))"
            residuum = f"(ite {inside} {above} {residuum})"
            divisor = f"(ite {inside} (- x {a}) {divisor})"
        else:
            both = f"(ite {inside} (most {a} (- (+ x y) {b})) {both})"
            residuum = f"(ite {inside} (+ (- {b} x) y) {residuum})"
    return (both, "1.0"), (residuum, divisor)


@lru_cache(maxsize=256)
def _connectives(spelling: str) -> tuple[str, set[str]]:
    """Each as a function, and as a relation to its value; and those that divide."""
    tnorm, dividing = tnorm_of(spelling), set()
    there, back = map(_through, (tnorm.graph, inverse(tnorm.graph))) if tnorm.graph else "xx"
    lines = [f"(define-fun there ((x Real)) Real {there})(define-fun back ((x Real)) Real {back})"]
    for (word, name), (above, below) in zip(_CONNECTIVES.items(), _quotients(tnorm), strict=True):
        guard = "(<= x y)" if word == "->" else "false"
        inside = "(let ((x (there x)) (y (there y))) {})".format
        value = f"(back (ite {guard} 1.0 {above if below == '1.0' else f'(/ {above} {below})'}))"
        lines.append(f"(define-fun {name} ((x Real) (y Real)) Real {inside(value)})")
        if below != "1.0":
            dividing.add(word)
            tie = f"(and (unit r) (ite {guard} (= r 1.0) (= (* (there r) {below}) {above})))"
            lines.append(f"(define-fun is_{name} ((x Real) (y Real) (r Real)) Bool {inside(tie)})")
    return "\n".join(lines), dividing


class _Writer:
    """The value of a form that is `related` is named, around the comparison that has it."""

    def __init__(self, tnorm: TNorm, related: set[str]) -> None:
        self.tnorm, self.related, self.labels = tnorm, related, count()

    def condition(self, tree: Tree, is_universal: bool) -> str:
        """Names are bound by the kind of quantifier that is nearest; either says the same."""
        match tree:
            case "forall" | "exists" as word, name, body:
                inner = self.condition(body, word == "forall")
                return _bound(word == "forall", {name: f"(unit {name})"}, inner)
            case "not", x:
                return f"(not {self.condition(x, not is_universal)})"
            case "if", *args:
                return f"(ite {' '.join(self.condition(x, is_universal) for x in args)})"
            case "implies", x, y:
                return self.condition(("or", ("not", x), y), is_universal)
        form, named = FORMS[tree[0]], dict[str, str]()
        if form.takes is Sort.CONDITION:
            return f"({form.smt} {' '.join(self.condition(x, is_universal) for x in tree[1:])})"
        sides = " ".join(self.value(x, named) for x in tree[1:])
        return _bound(is_universal, named, f"({form.smt} {sides})")

    def value(self, tree: Tree, named: dict[str, str]) -> str:
        match tree:
            case str():
                return number(tree) if is_number(tree) else f"|{tree}|"
            case "if", test, yes, no:
                test = self.condition(test, is_universal=False)
                return f"(ite {test} {self.value(yes, named)} {self.value(no, named)})"
            case "e_inf", s, e:
                return self.value(self._e_inf(s, e), named)
            case word, *rest if word in EXTREMES:
                named[r] = self._is_extreme(r := f"r.{next(self.labels)}.", word, *rest)
                return r
        word, args = tree[0], [self.value(x, named) for x in tree[1:]]
        if word in self.related and word in _CONNECTIVES:
            # An operand behind a guard may be out of range, and must still have some value.
            pairs = zip(tree[1:], args, strict=True)
            args = [x if _is_safe(t) else f"(least 1.0 (most 0.0 {x}))" for t, x in pairs]

        def applied(*xs: str) -> str:
            if word not in self.related or (word == "/" and _is_a_divisor(tree[2])):
                return f"({FORMS[word].smt or _CONNECTIVES[word]} {' '.join(xs)})"
            r = f"r.{next(self.labels)}."
            named[r] = _RELATIONS[word].format(x=xs[0], y=xs[-1], r=r)
            return r

        return reduce(applied, args) if args[1:] else applied(*args)

    def _e_inf(self, s: Tree, e: Tree) -> Tree:
        def reaches(d: Tree) -> Tree:
            return ">=", ("&", s, d), ("&", s, e)

        if self.tnorm.idempotents is None:
            return "inf", (d := f"d.{next(self.labels)}."), d, reaches(d)
        return "min", e, *(("if", reaches(d), d, e) for d in (s, *map(str, self.tnorm.idempotents)))

    def _is_extreme(self, r: str, word: str, name: str, body: Tree, test: Tree) -> str:
        """It is a bound, and anything past it is none."""
        within, past, other = (*(("<=", "<") if word == "inf" else (">=", ">")), f"{r}.")

        def bounds(x: str) -> Tree:
            return "forall", name, ("implies", test, (within, x, body))

        best = "forall", other, ("implies", (past, r, other), ("not", bounds(other)))
        return f"(and (unit {r}) {self.condition(('and', bounds(r), best), is_universal=True)})"


def _is_safe(tree: Tree) -> bool:
    """Whether it lies in [0,1] even where it is undefined."""
    leaves = (word for word in words(tree) if is_number(word) or reals.is_real(word))
    return words(tree).isdisjoint({"+", "-", "/", "neg"}) and all(map(is_truth_value, leaves))


def _is_a_divisor(tree: Tree) -> bool:
    return isinstance(tree, str) and is_number(tree) and Fraction(tree) != 0


def _bound(is_universal: bool, named: Mapping[str, str], body: str) -> str:
    names, such = " ".join(f"({name} Real)" for name in named), " ".join(named.values())
    word, join = ("forall", "=>") if is_universal else ("exists", "and")
    return f"({word} ({names}) ({join} (and {such}) {body}))" if named else body


def _function(name: str, values: Values) -> str:
    """As listed in a counterexample. With nothing listed, it is any function into [0,1]."""
    names, (points, rest) = "xy"[: FUNCTIONS[name]], listed(name, values)
    head = f"(define-fun {name} ({' '.join(f'({x} Real)' for x in names)}) Real"
    if not any(key.startswith(f"{name}(") for key in values):
        free = f"(declare-fun any{name} ({' Real' * len(names)}) Real)"
        return f"{free}{head} (least 1.0 (most 0.0 (any{name} {' '.join(names)}))))"
    if rest == "linear":
        return f"{head} {_through(sorted((x, y) for (x,), y in points.items()))})"
    body = number(rest)
    for point, y in points.items():
        here = " ".join(f"(= {x} {number(k)})" for x, k in zip(names, point, strict=True))
        body = f"(ite (and {here}) {number(y)} {body})"
    return f"{head} {body})"


def script(claim: Tree, spelling: str, values: Values) -> str:
    """It is unsatisfiable if the expanded claim holds at these values, whatever the others are."""
    tnorm, found = tnorm_of(spelling), words(claim)
    connectives, dividing = _connectives(spelling)
    lines = [_PRELUDE, connectives, *(_function(x, values) for x in FUNCTIONS if x in found)]
    for name in variables(found):
        if name in values:
            lines.append(f"(define-fun |{name}| () Real {number(values[name])})")
        elif reals.is_real(name):
            lines.append(f"(declare-const |{name}| Real)")
            lines += (f"(assert ({r} |{name}| {number(x)}))" for r, x in reals.bounds_of(name))
        else:
            lines.append(f"(declare-const |{name}| Real)(assert (unit |{name}|))")
    has_binder = found & {*BINDERS, "sqrt"} or ("e_inf" in found and tnorm.idempotents is None)
    writer = _Writer(tnorm, {"sqrt", "/", *dividing} if has_binder else set())
    return "\n".join([*lines, f"(assert {writer.condition(('not', claim), is_universal=False)})"])
