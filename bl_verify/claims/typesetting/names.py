"""Names as an author would write them: `delta` as a Greek letter, `u_min` with a subscript."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from unicodedata import normalize

from bl_verify.language.parser import Node

# Each Greek letter that LaTeX has, and its command.
GREEK = dict(
    zip(
        "αβγδϵεζηθϑικλμνξπρστυϕφχψωΓΔΘΛΞΠΣΥΦΨΩ",
        re.findall(
            r"\w+",
            "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda "
            "mu nu xi pi rho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda "
            "Xi Pi Sigma Upsilon Phi Psi Omega",
        ),
        strict=True,
    )
)
_LETTERS = {spelling: rf"\{word}" for letter, word in GREEK.items() for spelling in (letter, word)}
_LETTERS |= {"eps": r"\varepsilon"}
_ACCENTS = ("hat", "bar", "tilde")
_LONGEST_SUBSCRIPT = 3  # after a word; a letter, or capitals such as TPR, take any


class Name(NamedTuple):
    stem: str
    subscripts: tuple[str, ...]
    primes: str

    def latex(self, indices: Iterable[str] = ()) -> str:
        below = ",".join([*self.subscripts, *indices])
        return f"{self.stem}{f'_{{{below}}}' if below else ''}{self.primes}"


class Names:
    """The names of one document. Those that would look alike are left as they are spelled.

    `declared` has those of its families, functions and `let`s.
    """

    def __init__(self, trees: Sequence[Node]) -> None:
        looks = {word: _dressed(word, "mathit") for tree in trees for word in words_in(tree)}
        families = {n.children[0].word for t in trees for n in t.walk() if n.kind == "index"}
        self.declared = {n.word for t in trees for n in t.walk() if n.kind == "family"}
        self.declared |= {n.children[0].word for t in trees for n in t.walk() if n.kind == "let"}
        times = Counter(looks.values())
        indexed = {_dressed(word, "mathit").stem for word in families}
        self._plain = {
            word
            for word, name in looks.items()
            if times[name] > 1 or (name.stem in indexed and _has_an_index(name))
        }

    def of(self, word: str, *, defined: bool = False) -> Name:
        """A word is italic if it names a variable, and upright if it is `defined`."""
        font, bare = "mathrm" if defined else "mathit", word.rstrip("'")
        if word in self._plain and bare not in GREEK:
            return Name(_word(bare, font), (), word[len(bare) :])
        return _dressed(word, font)


def logic_name(spelling: str) -> str:
    return spelling.replace("Godel", "Gödel").replace("Lukasiewicz", "Łukasiewicz")


def words_in(root: Node) -> set[str]:
    return {node.word for node in root.walk() if node.kind in ("name", "family")}


def _has_an_index(name: Name) -> bool:
    return any(len(each) == 1 or each.isdigit() for each in name.subscripts)


def _dressed(word: str, font: str) -> Name:
    bare = word.rstrip("'")
    primes = word[len(bare) :]
    lowered = re.sub("[₀-₉]+$", lambda digits: f"_{normalize('NFKC', digits[0])}", bare)
    first, *rest = lowered.split("_")
    if (numbered := re.fullmatch(r"(\D+)([0-9]+)", first)) and _is_letter(numbered[1]):
        first, rest = numbered[1], [numbered[2], *rest]
    is_short = len(rest) == 1 and _is_subscript(first, rest[0])
    if not all([first, *rest]) or (rest and not is_short and not _is_letter(first)):
        return Name(_word(bare, font), (), primes)
    stem = _LETTERS.get(first) or _word(first, font)
    if rest and rest[0] in _ACCENTS and _is_letter(first):
        stem, rest = rf"\{rest[0]}{{{stem}}}", rest[1:]
    return Name(stem, tuple(map(_subscript, rest)), primes)


def _is_subscript(word: str, ending: str) -> bool:
    return len(ending) <= _LONGEST_SUBSCRIPT or (word.isupper() and not ending.isupper())


def _is_letter(word: str) -> bool:
    return len(word) == 1 or word in _LETTERS


def _subscript(word: str) -> str:
    if word in ("min", "max", "inf", "sup"):
        return rf"\{word}"
    return word if re.fullmatch("[0-9]+", word) else _LETTERS.get(word) or _word(word, "mathrm")


def _word(word: str, font: str) -> str:
    if word.isascii():
        return word if len(word) == 1 and word != "_" else rf"\{font}{{{word}}}".replace("_", r"\_")
    text_font = "textit" if font == "mathit" else "textrm"
    return r"\_".join(rf"\{text_font}{{{part}}}" for part in word.split("_"))
