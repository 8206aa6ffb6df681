import pytest


@pytest.fixture
def command(run, tmp_path):
    def invoke(table, *flags):
        rows = [table, *zip(*table.values(), strict=True)]
        (tmp_path / "t.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
        return run("audit", tmp_path / "t.csv", "--group", "g", "--prediction", "p", *flags)

    return invoke
