"""Clause learning over linear arithmetic, which remembers why each clause is true."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.kernel.certificates.refutations import TRUE
from bl_verify.prover.certificates.arithmetic import Arithmetic
from bl_verify.prover.certificates.simplex import Conflict

_DECAY, _FIRST_RESTART, _RESTART_GROWTH = 1.05, 100, 1.2
_STEPS_A_CONFLICT, _STEPS_A_DECISION = 300, 20


class Sum(NamedTuple):
    conflict: Conflict


class Follows(NamedTuple):
    """`reasons` are the clauses that propagate, in order, and `facts` the units that they need."""

    reasons: list[int]
    facts: list[int]


class Search:
    """Clauses are known by their place in `clauses`; `origins` says where each came from."""

    def __init__(self, arithmetic: Arithmetic) -> None:
        self.arithmetic, self.simplex = arithmetic, arithmetic.simplex
        self.clauses: list[list[int]] = []
        self.origins: list[object] = []
        self.contradiction: int | None = None
        self.true = {TRUE}
        self._doubted: dict[int, None] = {}
        self._trail: list[int] = []
        self._head = 0
        self._marks: list[tuple[int, int]] = []  # For each decision: the trail, and the bounds.
        # By atom. A reason at level 0 is a clause of one literal.
        self._level, self._place, self._reason = {TRUE: 0}, {TRUE: 0}, dict[int, int]()
        self._activity: dict[int, float] = {}
        self._queue: list[tuple[float, int]] = []
        self._queued: set[int] = set()
        self._was_true: dict[int, bool] = {}
        self._watches: dict[int, list[int]] = defaultdict(list)
        self._bump = 1.0

    def add(self, literals: Sequence[int], origin: object) -> None:
        if self._marks:
            self._backtrack(0)
        if not self.true.isdisjoint(literals):
            return
        for literal in literals:
            if abs(literal) not in self._activity:
                self.notice(abs(literal))
        if self.contradiction is not None or not self.true.isdisjoint(literals):
            return
        clause = sorted(dict.fromkeys(literals), key=lambda literal: -literal in self.true)
        at = self._store(clause, origin)
        if -clause[0] in self.true:
            self.contradiction = self._fact([], at)
        elif len(literals) == 1:
            self._assign(clause[0], at)
        elif len(clause) == 1 or -clause[1] in self.true:
            self._assign(clause[0], self._fact(clause[:1], at))

    def notice(self, atom: int) -> None:
        """From now on, each model gives the atom a truth value."""
        if atom != TRUE and atom not in self._activity:
            self._activity[atom] = 0.0
            self._enqueue(atom)
            for conflict in self.arithmetic.learn(atom):
                self.add([-literal for literal, _ in conflict], Sum(conflict))

    def doubt(self, literal: int) -> None:
        """It is denied before all else is decided. So if it must hold, it soon becomes a fact."""
        self._backtrack(0)
        self.notice(abs(literal))
        self._doubted[literal] = None

    def _store(self, clause: list[int], origin: object) -> int:
        self.clauses.append(clause)
        self.origins.append(origin)
        for literal in clause[:2] if len(clause) > 1 else ():
            self._watches[literal].append(len(self.clauses) - 1)
        return len(self.clauses) - 1

    def _fact(self, clause: list[int], reason: int) -> int:
        """What is left of a clause whose other literals are false at level 0."""
        others = (x for x in self.clauses[reason] if x not in clause and x != -TRUE)
        return self._store(clause, Follows([reason], [self._reason[abs(x)] for x in others]))

    def _assign(self, literal: int, reason: int) -> None:
        atom = abs(literal)
        self.true.add(literal)
        self._level[atom], self._place[atom] = len(self._marks), len(self._trail)
        self._reason[atom] = reason
        self._trail.append(literal)

    def _enqueue(self, atom: int) -> None:
        self._queued.add(atom)
        heappush(self._queue, (-self._activity[atom], atom))

    def _backtrack(self, level: int) -> None:
        if len(self._marks) > level:
            length, bounds = self._marks[level]
            for literal in self._trail[length:]:
                self._was_true[abs(literal)] = literal > 0
                if abs(literal) not in self._queued:
                    self._enqueue(abs(literal))
            self.true.difference_update(self._trail[length:])
            del self._trail[length:], self._marks[level:]
            self._head = length
            self.simplex.retract(bounds)

    def solve(self) -> bool:
        """Whether there is a model. If the budget runs out, it can be called again."""
        conflicts, restart = 0, float(_FIRST_RESTART)
        while self.contradiction is None:
            if (conflict := self._propagate()) is not None:
                self._learn(conflict)
                conflicts += 1
                budget.check(_STEPS_A_CONFLICT)
            elif conflicts > restart:
                conflicts, restart = 0, restart * _RESTART_GROWTH
                self._backtrack(0)
            elif self._decide():
                budget.check(_STEPS_A_DECISION)
            else:
                return True
        return False

    def _decide(self) -> bool:
        """An inequality is given the truth value that it has in the simplex's model."""
        for literal in self._doubted:
            if literal not in self.true and -literal not in self.true:
                return self._suppose(-literal)
        while self._queue:
            activity, atom = heappop(self._queue)
            if -activity != self._activity[atom]:
                continue
            self._queued.discard(atom)
            if atom not in self.true and -atom not in self.true:
                is_inequality = atom in self.arithmetic.bounds
                holds = self.arithmetic.is_met(atom) if is_inequality else self._was_true.get(atom)
                return self._suppose(atom if holds else -atom)
        return False

    def _suppose(self, literal: int) -> bool:
        self._marks.append((len(self._trail), len(self.simplex.undo)))
        self._assign(literal, -1)
        return True

    def _propagate(self) -> int | None:
        """A clause that has become false, if one has."""
        true, clauses, watches, trail = self.true, self.clauses, self._watches, self._trail
        bounds = self.arithmetic.bounds
        while self._head < len(trail):
            literal = trail[self._head]
            self._head += 1
            if (bound := bounds.get(literal)) and (sum := self.simplex.bound(*bound[:3], literal)):
                return self._lemma(sum)
            watching, kept = iter(watches[-literal]), list[int]()
            watches[-literal] = kept
            for at in watching:
                clause = clauses[at]
                if clause[0] == -literal:
                    clause[0], clause[1] = clause[1], -literal
                if (first := clause[0]) in true:
                    kept.append(at)
                    continue
                for k in range(2, len(clause)):
                    if -clause[k] not in true:
                        clause[1], clause[k] = clause[k], -literal
                        watches[clause[1]].append(at)
                        break
                else:
                    kept.append(at)
                    if -first in true:
                        kept += watching
                        return at
                    self._assign(first, at if self._marks else self._fact([first], at))
        return self._lemma(sum) if (sum := self.simplex.check()) else None

    def _lemma(self, conflict: Conflict) -> int:
        clause = sorted((-literal for literal, _ in conflict), key=lambda x: -self._place[abs(x)])
        return self._store(clause, Sum(conflict))

    def _learn(self, conflict: int) -> None:
        """Resolve back to the first point that all paths from the last decision go through."""
        level, clauses, reason = self._level, self.clauses, self._reason
        top = max(level[abs(x)] for x in clauses[conflict])
        if not top:
            self.contradiction = self._fact([], conflict)
            return
        self._backtrack(top)
        seen, earlier, resolved, open_count = set[int](), list[int](), list[int](), 0
        clause, trail = clauses[conflict], reversed(self._trail)
        while True:
            for x in clause:
                if (atom := abs(x)) not in seen and level[atom]:
                    seen.add(atom)
                    self._activity[atom] += self._bump
                    self._queued.discard(atom)
                    if level[atom] == top:
                        open_count += 1
                    else:
                        earlier.append(x)
            last = next(x for x in trail if abs(x) in seen)
            if not (open_count := open_count - 1):
                break
            resolved.append(abs(last))
            clause = clauses[reason[abs(last)]]
        learned = []
        for x in earlier:
            why = reason[abs(x)]
            if why >= 0 and all(abs(y) in seen or not level[abs(y)] for y in clauses[why]):
                resolved.append(abs(x))
            else:
                learned.append(x)
        learned.sort(key=lambda x: -level[abs(x)])
        reasons = [reason[atom] for atom in sorted(resolved, key=self._place.__getitem__)]
        reasons.append(conflict)
        fixed = {abs(x) for at in reasons for x in clauses[at] if not level[abs(x)]} - {TRUE}
        origin = Follows(reasons, [reason[atom] for atom in sorted(fixed)])
        self._backtrack(level[abs(learned[0])] if learned else 0)
        self._assign(-last, self._store([-last, *learned], origin))
        self._age()

    def _age(self) -> None:
        self._bump *= _DECAY
        if self._bump > 1e100:
            self._activity = {atom: each / self._bump for atom, each in self._activity.items()}
            self._queue, self._bump = [], 1.0
            for atom in self._activity:
                self._enqueue(atom)
