"""Why a proved claim holds, in a few lines and in its author's names.

job       from a result to its explanation
proofs    the plans that the kernel checked, as trees, with only the premises that they need
steps     a tree, as sentences
sums      a linear programme's solution, as an equation
phrases   a term, as its author would write it
"""
