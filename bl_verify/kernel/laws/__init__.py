"""The rules and laws that a plan may use. docs/method.md gives an example and a reason for each.

Saved certificates name them, and count the subterms of what they give. So a released one must go on
giving the very same terms: give a changed law a new name.

Here every term has a value. An operand outside [0,1] counts as clamped, and an extreme of nothing
as any value that its body could have. These count as 0: a quotient by 0, the root of a negative
number, and the logarithm or a real power of a number that is not above 0.
"""
