"""Leaves with `log`, `exp` or a real power: each call is an unknown, which laws tie down."""
