"""Any bytes give columns or an `InputError`, and DuckDB reads a file as Python's csv does."""

import os
import random
from collections import Counter

import pytest

from bl_verify.base.errors import InputError
from bl_verify.fairness.tables import database
from bl_verify.fairness.tables.rows import read_rows
from bl_verify.fairness.tables.table import open_table
from bl_verify.fairness.tables.tally import tally

ROUNDS = int(os.environ.get("BL_VERIFY_FUZZ_ROUNDS", "80"))
SAMPLE = b'g,s,p,note\na,0.25,0,x\n"b",0.5,1,"y,""z"""\na,1,1,\nb,0,0,"two\nlines"\nb,0.75,1,z\n'
PIECES = [
    *(bytes([byte]) for byte in b',,,;\t|"""\n\n\r \0#\\01.-e%\xff\x81'),
    *(b"\r\n", b'""', b",,,\n", b"\n\n", b"\xef\xbb\xbf", b"\xff\xfe", b"\xc2\xa0", b"NaN"),
    *(b"PAR1", b"\x1f\x8b", b"g,s,p\n", b"9" * 5000),
]


def mutated(sample, rng):
    data = bytearray(sample)
    for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 20])):
        at = rng.randrange(len(data) + 1)
        piece = rng.choice([*PIECES, b"", b"", rng.randbytes(rng.randrange(40))])
        data[at : at + rng.choice([0, 0, 1, 3])] = piece
    return bytes(data)


def outcome(path, missing):
    """The columns and their lines, or None for a refusal."""
    try:
        with open_table(path, ["g", "s", "p"], {"missing": missing}) as table:
            g, s, p = table.columns("g,s,p")
            rows = read_rows(table, categorical=[g], inferred=[s], prediction=p)
            counts = tally(table, [g], [p]).counts
    except InputError as error:
        assert "error: " in str(error)
        return None
    codes, names = rows.categorical[g]
    pairs = [(names[code], p == 1) for code, p in zip(codes, rows.prediction, strict=True)]
    assert Counter(pairs) <= counts
    return pairs, rows.kept.tolist(), counts, [v.tolist() for v in rows.numeric.values()]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_damaged_text(tmp_path, monkeypatch, line_end):
    rng, path, accepted = random.Random(line_end), tmp_path / "t.csv", 0
    is_plain, plain = database.is_plain, []

    def never_plain(*args):
        plain.append(is_plain(*args))
        return False

    for _ in range(ROUNDS // 2):
        path.write_bytes(mutated(SAMPLE.replace(b"\n", line_end), rng))
        missing = rng.choice(["error", "drop", "group"])
        with monkeypatch.context() as patch:
            patch.setattr(database, "is_plain", never_plain)
            rewritten = outcome(path, missing)
        if plain and plain.pop():  # Any other file is rewritten anyway.
            assert outcome(path, missing) == rewritten, path.read_bytes()
        accepted += rewritten is not None
    assert 0 < accepted < ROUNDS // 2


def test_damaged_parquet_and_noise(tmp_path):
    polars = pytest.importorskip("polars")
    rng, path = random.Random(0), tmp_path / "t"
    polars.read_csv(SAMPLE).write_parquet(path)
    parquet = path.read_bytes()
    assert outcome(path, "error") is not None
    for _ in range(ROUNDS // 4):
        path.write_bytes(mutated(parquet, rng))
        outcome(path, "drop")
        path.write_bytes(rng.choice(PIECES) + rng.randbytes(rng.randrange(300)))
        assert outcome(path, "drop") is None
