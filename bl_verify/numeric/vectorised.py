"""A term as a function of arrays, evaluated a block at a time."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

import numpy as np

from bl_verify.base.errors import InputError, Unsupported
from bl_verify.language.printer import show
from bl_verify.language.refusals import require_arithmetic
from bl_verify.logic.defined import formula_of
from bl_verify.logic.logics import GODEL, DefinedTNorm, OneTNorm, X, Y
from bl_verify.logic.ranges import doubtful_operands
from bl_verify.logic.terms import (
    CONNECTIVES,
    LOGIC_DEPENDENT,
    Op,
    Term,
    is_guarded,
    subterms,
    variable_ranges,
)
from bl_verify.logic.variables import UNIT_INTERVAL, VariableRange
from bl_verify.numeric.connectives import BLOCK, CONDITIONS, connective
from bl_verify.numeric.inputs import (
    Array,
    are_plain,
    common_shape,
    doubles,
    flattened,
    nearest_float,
    read_arrays,
    require_within,
    usage,
)
from bl_verify.numeric.refusals import fits, undefined

# A large term gets short blocks, so that no more doubles than this are held at once.
_MOST_DOUBLES = 2**24

_ARITHMETIC: dict[Op, Callable[..., Any]] = {
    Op.MEET: np.minimum,
    Op.JOIN: np.maximum,
    Op.WEAK_NOT: lambda x, out: np.subtract(1.0, x, out=out),
    Op.ADD: np.add,
    Op.SUB: np.subtract,
    Op.MUL: np.multiply,
    Op.DIV: np.divide,
    Op.NEG: np.negative,
    Op.ABS: np.abs,
    Op.SQRT: lambda x, out: np.sqrt(np.maximum(x, 0.0), out=out),
    Op.LOG: np.log,
    Op.EXP: np.exp,
    Op.REAL_POW: lambda x, t, out: np.power(np.maximum(x, 0.0), t, out=out),
    Op.MIN: lambda *xs, out: reduce(lambda x, y: np.minimum(x, y, out=out), xs),
    Op.MAX: lambda *xs, out: reduce(lambda x, y: np.maximum(x, y, out=out), xs),
}


class Vectorised:
    """A term as a function of arrays. Call it with its `variables`, by name or in that order.

    `B=rows` gives all of `B[1]`, `B[2]` and so on, along the first axis. Given the arrays of
    another library, such as JAX or PyTorch, it computes in that library and has finite gradients.
    """

    def __init__(
        self,
        term: Term,
        tnorm: OneTNorm,
        order: list[str] | None = None,
        ranges: Mapping[str, VariableRange] | None = None,
    ) -> None:
        """`ranges` is for the variables in `order` that the term lacks. By default it is [0,1]."""
        own = variable_ranges(term)
        self.variables = tuple(order or own)
        self._ranges = dict.fromkeys(self.variables, UNIT_INTERVAL) | {**(ranges or {}), **own}
        self._term, self._tnorm = term, tnorm
        self._steps = subterms(term)
        require_arithmetic(term, "computed on arrays")
        self._doubtful = doubtful_operands(term)
        self._formulas = {
            step: Vectorised(formula_of(step, tnorm), GODEL)
            for step in self._steps
            if isinstance(tnorm, DefinedTNorm) and step.op in LOGIC_DEPENDENT
        }
        self._last_use = {arg: step for step in self._steps for arg in step.args}
        self._numbers = {t: nearest_float(t.value) for t in self._steps if t.op is Op.CONST}

    def __repr__(self) -> str:
        return f"<{show(self._term, 80)} in {self._tnorm}, of ({', '.join(self.variables)})>"

    def __call__(self, /, *in_order: Any, **by_name: Any) -> Any:
        given = dict(zip(self.variables, in_order, strict=False))
        if len(in_order) > len(self.variables) or given.keys() & by_name.keys():
            cause = "a value is given twice, or for no variable"
            raise InputError(cause, hint=usage(self.variables))
        return self.on({**given, **by_name})

    def on(self, given: Mapping[str, Any], *, blank_undefined: bool = False) -> Any:
        """Evaluate. Where the term is undefined, raise; or with `blank_undefined`, give NaN."""
        if not are_plain(given.values()):
            from bl_verify.numeric.any_array.evaluation import evaluate
            from bl_verify.numeric.any_array.library import library_of

            if library := library_of(list(given.values())):
                arrays = read_arrays(self.variables, given, library.read)
                term, tnorm = self._term, self._tnorm
                return evaluate(
                    term, tnorm, self._doubtful, library, arrays, self._ranges, blank_undefined
                )
        landmarks = [*self._numbers.values(), *(v for v in given.values() if isinstance(v, float))]
        arrays = read_arrays(self.variables, given, partial(doubles, landmarks=landmarks))
        kind = bool if self._term.is_condition and not blank_undefined else float
        result = np.empty(common_shape(arrays), dtype=kind)
        full = {name: array for name, array in arrays.items() if array.size == result.size}
        for name in arrays.keys() - full:
            require_within(self._ranges[name], name, arrays[name], arrays[name])
        columns = {name: flattened(array, result.shape) for name, array in arrays.items()}
        flat, length = result.reshape(-1), min(BLOCK, 1 + _MOST_DOUBLES // len(self._steps))
        with np.errstate(all="ignore"):
            for start in range(0, flat.size, length):
                block = {name: column[start : start + length] for name, column in columns.items()}
                out = flat[start : start + length]
                fault = self._block(block, out)
                # Checked after use, a block is already in the cache.
                for name, array in full.items():
                    require_within(self._ranges[name], name, block[name], array)
                if fault is not None and fault.any():
                    if not blank_undefined:
                        raise self._undefined(fault, block)
                    out[fault != 0] = np.nan
        return result[()]

    def _block(self, block: dict[str, Array], out: Array) -> Array | None:
        """Write the values to `out`, and return the faults if any are possible."""
        values: dict[Term, Array] = {}
        # For each point, 0 or the position among the steps of the term that is undefined there.
        faults: dict[Term, Any] = {}
        for position, step in enumerate(self._steps):
            args = [values[arg] for arg in step.args]
            if self._doubtful:
                faults[step] = self._fault(step, position, args, [faults[a] for a in step.args])
                if step in self._doubtful and step.op in CONNECTIVES:
                    args = [np.clip(arg, 0.0, 1.0) for arg in args]
            if step.range:
                values[step] = np.ascontiguousarray(block[step.value.name])
            else:
                values[step] = self._value(
                    step, args, out if step is self._term else np.empty(len(out))
                )
            for arg in step.args:
                if self._last_use[arg] is step:
                    values.pop(arg, None)
                    faults.pop(arg, None)
        if values[self._term] is not out:
            out[:] = values[self._term]
        return faults.get(self._term)

    def _value(self, step: Term, args: list[Array], out: Array) -> Any:
        if step in self._formulas:
            self._formulas[step]._block({X.value.name: args[0], Y.value.name: args[-1]}, out)
            return np.clip(out, 0.0, 1.0, out=out)
        if step.op in LOGIC_DEPENDENT and not isinstance(self._tnorm, DefinedTNorm):
            return connective(step, self._tnorm, args, out)
        if step.op in _ARITHMETIC:
            return _ARITHMETIC[step.op](*args, out=out)
        if step.op is Op.CONST:
            out.fill(self._numbers[step])
            return out
        if step.op is Op.POW:
            return args[0] ** step.value
        if step.op is Op.IF:
            return np.where(*args)
        if step.op in CONDITIONS:
            return CONDITIONS[step.op](*args)
        raise Unsupported("evaluation on arrays", step.op)

    def _fault(self, step: Term, position: int, args: list[Array], inner: list[Any]) -> Any:
        """The first fault that is reached, or None if there can be none."""
        for at, fault in enumerate(inner):
            if at and fault is not None and is_guarded(step):
                reached = ~args[0] if step.op is Op.OR or at == 2 else args[0]
                inner[at] = fault * reached
        for operand in self._doubtful.get(step, ()):
            inner.append(np.int32(position) * ~fits(step, args, step.args.index(operand)))
        possible = [fault for fault in inner if fault is not None]
        return (
            reduce(lambda first, later: np.where(first, first, later), possible)
            if possible
            else None
        )

    def _undefined(self, fault: Array, block: dict[str, Array]) -> InputError:
        at = int(np.flatnonzero(fault)[0])
        point = ", ".join(f"{n} = {a[at]}" for n, a in block.items())
        return undefined(self._steps[fault[at]], point)
