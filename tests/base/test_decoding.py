import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bl_verify
from bl_verify.base.decoding import encoding_of
from bl_verify.language.source import read_source
from tests.strategies import CHARACTERS

TEXTS = [
    "var X, Y\nclaim c: show Y→X\n",
    "g\tp\r\n½\t0.5",
    "g|p\n≤|0\n≤|0\n",
    "g|p\nÉ|1\n",
    "g;p\nÑ;1\nÑ;0",
    "# coding: cp1252\ng,p\nJosé,1\n",
    "性别,预测\n男,1\n女,0\n",
    "é",
    "😊",
    "g,p\n👩‍👩‍👧,1\n",
    "claim ł in Łukasiewicz: show ¬X ⊕ (X ⊗ Y) ↔ X ∧ Y ∨ ∀ ∃ ≥ ≠\n",
    "# coding: cp1251\nvar X\n",
    '<meta charset="shift_jis">,~X \\/ Y\n',
    "g,p\n+AGE-,1\n+ZeVnLIqe-,0\n",
    "+/v8-g,p\n",
    "g,p\n~{<:Ky2;S{#,NpJ)l6HK!#~},1\n",
    "g,p\n\x1b$B$3$s$K$A$O\x1b(B,1\n" + "a,0\n" * 99,
    "g,p\n\x1b$)C\x0e\x30\x21\x0f,1\n",
    "g,p\n\x1b[31mred\x1b[0m,1\n\x07é\x7f,0\n\x1a",
    "MZ,p\né,1\n",
    "ID3,p\né,1\n",
    "GIF89a,BMI\né,1\n",
]
MARKED = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]
CLAIM = "# Gödel\nvar X\nclaim c in Gödel: show X -> X\n"


@pytest.mark.parametrize("text", TEXTS)
def test_a_short_or_odd_text_keeps_its_encoding(text):
    for encoding in MARKED:
        data = text.encode(encoding)
        assert data.decode(encoding_of(data)).removeprefix("\ufeff") == text


@given(st.lists(st.sampled_from(TEXTS) | st.text(CHARACTERS.filter(lambda c: c != "\0"))))
def test_utf_8_is_never_taken_for_anything_else(parts):
    data = "".join(parts).encode()
    assert data.decode(encoding_of(data)) == "".join(parts)


@pytest.mark.filterwarnings("error")
def test_no_utf_8_file_gets_a_note(tmp_path):
    for text in TEXTS:
        (tmp_path / "own.bl").write_bytes(text.encode())
        assert read_source(tmp_path / "own.bl", "own.bl").text == text.replace("\r\n", "\n")


def test_a_stray_zero_byte_does_not_make_utf_16():
    assert encoding_of("g,p\né,1\0\nb,0\n".encode()) == "utf-8"


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "Windows-1252"), ("utf-16", "UTF-16")])
def test_a_file_that_is_not_utf_8_gets_one_note(run, tmp_path, encoding, name):
    old, new = tmp_path / "old.bl", tmp_path / "new.bl"
    old.write_text(CLAIM, encoding)
    new.write_text('import "old.bl" claim d in Gödel: show X → X', "utf-8")
    result = run("check", old, new)
    [note] = result.stderr.splitlines()
    assert note.startswith(f"note: {old} is not UTF-8, and was read as {name};")
    assert result.exit_code == 0
    with pytest.warns(UserWarning, match=name) as said:
        assert bl_verify.check([old, new])
    assert len(said) == 1


def test_utf_8_gets_none(tmp_path):
    (tmp_path / "own.bl").write_text(CLAIM, "utf-8-sig")
    with warnings.catch_warnings(action="error", category=UserWarning):
        assert bl_verify.check(tmp_path / "own.bl")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
def test_a_damaged_file_with_a_mark_is_refused(tmp_path, encoding):
    (tmp_path / "own.bl").write_bytes(CLAIM.encode(encoding) + b"\xe9 \n")
    with pytest.raises(bl_verify.InputError, match="not text"):
        bl_verify.check(tmp_path / "own.bl")
