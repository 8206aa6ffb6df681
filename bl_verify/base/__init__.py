"""Errors, limits, budgets, progress, decoding, saving and extras: what every job needs."""
