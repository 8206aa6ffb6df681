"""The checker of certificates. It searches for nothing, and shares no code with the prover.

Read it in this order:

    inequalities   polynomials, and the literals that compare them
    tnorms         each connective, case by case
    meanings       the clauses that say what a term means
    refutations    the rules that lead from clauses to a contradiction
    theorems       reading terms, and the theorems that refutations prove
    proofs         a claim's plans, with a refutation for each leaf; the laws of a defined t-norm
    points         what a point must show
    first_release  with `folds` and `quantifiers`: the parts that have no plan

docs/certificates.md describes the format. Saved certificates count clauses and atoms in the order
in which they are made here, so that order is part of the format.
"""
