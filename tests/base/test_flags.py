import ast
import inspect
import re
from pathlib import Path

import click
import pytest

import bl_verify
from bl_verify.base.flags import for_caller, speaking_to_a_command
from bl_verify.cli import cli
from bl_verify.fairness.tables.reading import ReadingOptions


@pytest.mark.parametrize(
    ("written", "in_python"),
    [
        ("give --missing drop to leave it out", 'give `missing="drop"` to leave it out'),
        ("--lower-is-better needs --merit", "`lower_is_better` needs `merit`"),
        ("give --fail-under 0.8.", "give `fail_under=0.8`."),
        ("give --set Tol=VALUE; or not", 'give `set={"Tol": VALUE}`; or not'),
        ("--positive `a b` is in no row", '`positive="a b"` is in no row'),
        ("give --categorical 'zip code' if so", 'give `categorical="zip code"` if so'),
        ("(--import FILE)", "(`imports=FILE`)"),
        ("it holds `a --b`, x--y and --", "it holds `a --b`, x--y and --"),
    ],
)
def test_a_flag_is_a_keyword_in_python(written, in_python):
    assert for_caller(written) == for_caller(in_python) == in_python
    with speaking_to_a_command():
        assert for_caller(written) == written


def test_an_error_names_what_its_caller_can_give(run):
    with pytest.raises(bl_verify.InputError, match="`factor`, `imbalance` and `bias`"):
        bl_verify.standard_form()
    assert "--factor, --imbalance and --bias" in run("standard-form").stderr


def messages():
    """Every text in the jobs' code that has a flag, but for docstrings."""
    package = Path(bl_verify.__file__).parent
    for file in (*package.glob("fairness/**/*.py"), *package.glob("claims/**/*.py")):
        if "--" in (source := file.read_text("utf-8")):
            nodes = list(ast.walk(ast.parse(source)))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            constants = (n for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
            yield from (node.value for node in constants if "--" in str(node.value))


def test_no_word_of_a_sentence_is_taken_for_a_value():
    """If this fails, reword the message, or add the word to those that carry on a sentence."""
    commands = [cli.get_command(click.Context(cli), name) for name in cli.list_commands(None)]
    options = [option for command in commands for option in command.params]
    known = str([(getattr(o.type, "choices", ""), o.metavar, o.default) for o in options])
    known += str([o.help for o in options if o.name in ("metric", "logic", "membership")])
    jobs = filter(inspect.isfunction, (getattr(bl_verify, name) for name in bl_verify.__all__))
    keywords = {name for job in jobs for name in inspect.signature(job).parameters}
    given = [m for text in messages() for m in re.findall(r'`(\w+)="(\w+)"`', for_caller(text))]
    assert len(given) > 5
    for keyword, value in given:
        assert keyword in {*keywords, *ReadingOptions.__annotations__}
        assert re.search(rf"\b{value}\b", known), (keyword, value)
