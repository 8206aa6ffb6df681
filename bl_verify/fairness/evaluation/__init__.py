"""`eval`: exact values, at a point or on a table of people."""
