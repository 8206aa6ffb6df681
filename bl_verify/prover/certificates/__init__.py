"""Finding certificates. Nothing here is trusted: the kernel checks all that it finds.

It takes the prover's plan, and closes each leaf with a solver of its own, which keeps the reason
for each step.
"""
