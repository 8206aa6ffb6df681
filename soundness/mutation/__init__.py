"""Mutation testing: `python -m soundness.mutation --help`."""
