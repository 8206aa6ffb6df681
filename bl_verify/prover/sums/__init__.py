"""Proofs by one linear programme: products of known signs, summed over their indices, that cancel.

search       a claim, and its other forms by `rewriting`, `equality`, `unknowns` and `roots`
cases        from a sequent to a plan, case by case; `closing` hands each fact to z3
leaves       the same for a leaf, which has no index
conditions   premises, read as signs of polynomials; with `comparisons` for extremes and residua
facts        those, and what `operations`, `logarithms` and `likeness` say of their atoms
candidates   the products that could cancel the denial of the goal, the likeliest first
views        a monomial in sums, as one sum
products     the ways to make its member, from `factors` and `squares`
members      the guess that the goal holds member by member
programme    the multipliers with which some candidates cancel (HiGHS)
atoms        degrees, means and spelling, over the kernel's normal form
"""
