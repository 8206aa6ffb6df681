"""The trusted part of a proof. It searches for nothing, and imports no solver.

hilbert        lemmas, in the Hilbert calculus of BL
definedness    when a term is defined
obligations    what must be shown of a claim, or of a t-norm
sequents       what a rule, a law and a plan are
laws/          the rules and the laws
plans          from an obligation and a plan to the leaves that a solver must close
certificates/  checking such a solver's refutations, and saved points
"""
