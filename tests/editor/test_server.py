"""One session with the real command, through pytest-lsp's client, which checks the protocol.

pyproject.toml turns off its pytest plugin, whose imports would slow every run of pytest.
"""

import asyncio
import sys
import warnings
from importlib.util import find_spec

import psutil
import pytest

from bl_verify.base import limits

pytestmark = pytest.mark.skipif(not find_spec("pytest_lsp"), reason="needs the extra `test-lsp`")

TEXT = """import "lib.bl"
var X, Y, 𝑍
claim good in Godel, Product:
    show Twice(X) <= X
claim mixed in Godel, Product:
    show X <= 1
    show 𝑍 <= Twice(𝑍)  # Contraction.
claim undefined in Godel: show 𝑍 / Y >= 0
"""
HARD = "claim hard in Godel: show not (X**200 + Y**199 = 1 and X**3 * Y + Y**50 = 1/3)\n"


class Editor:
    def __init__(self, client, types, path):
        self.client, self.types, self.uri, self.version = client, types, path.as_uri(), 0
        self.file = types.TextDocumentIdentifier(self.uri)

    def write(self, text):
        types, self.version = self.types, self.version + 1
        if self.version == 1:
            item = types.TextDocumentItem(self.uri, "bl", 1, text)
            return self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.version, self.uri),
                [types.TextDocumentContentChangeWholeDocument(text)],
            )
        )

    async def shows(self, *expected):
        """Wait for just these diagnostics, each as its row, its column and some of its words."""
        for _ in range(6_000):
            found = self.client.diagnostics.get(self.uri, ())
            found = sorted((x.range.start.line, x.range.start.character, x.message) for x in found)
            if len(found) == len(expected) and all(
                x[:2] == y[:2] and y[2] in x[2] for x, y in zip(found, expected, strict=True)
            ):
                return
            await asyncio.sleep(0.01)
        pytest.fail(f"the diagnostics are {found}")

    async def ask(self, method, kind, *where, **more):
        place = {"position": self.types.Position(*where)} if where else {}
        params = getattr(self.types, f"{kind}Params")(text_document=self.file, **place, **more)
        return await getattr(self.client, f"text_document_{method}_async")(params)

    async def hints(self, *, settled=True):
        everything = self.types.Range(self.types.Position(0, 0), self.types.Position(99, 0))
        while True:
            hints = await self.ask("inlay_hint", "InlayHint", range=everything)
            labels = {hint.position.line: hint.label for hint in hints}
            if not (settled and "checking" in str(labels)):
                return labels
            await asyncio.sleep(0.02)


async def verdicts_arrive(main):
    main.write(TEXT)
    await main.shows((6, 4, "refuted in Product at "), (7, 36, "divides by zero"))
    mixed = "proved in Godel; REFUTED in Product"
    assert await main.hints() == {2: "proved", 4: mixed, 7: "ILL-DEFINED"}
    main.write(f"\n{TEXT}")  # No meaning has changed, so nothing is pending.
    assert await main.hints(settled=False) == {3: "proved", 5: mixed, 8: "ILL-DEFINED"}
    main.write(TEXT)


async def names_are_known(main, library):
    hover = (await main.ask("hover", "Hover", 3, 10)).contents.value
    assert "````bl\n# With ``` in it.\ndef Twice(x) = x & x\n````" in hover
    for _ in range(30):  # On a slow machine, only a later hover has the explanation.
        if "z3 shows" in (hover := (await main.ask("hover", "Hover", 4, 7)).contents.value):
            break
    assert "proved in Godel\n  " in hover and "\nrefuted in Product at " in hover
    assert "z3 shows `𝑍 <= Twice(𝑍)`" in hover
    found = await main.ask("definition", "Definition", 6, 15)
    assert (found.uri, str(found.range)) == (library.uri, "1:4-1:9")
    assert (await main.ask("definition", "Definition", 0, 9)).uri == library.uri
    assert await main.ask("hover", "Hover", 99, 99) is None
    offered = await main.ask("completion", "Completion", 3, 9)
    assert {"Twice", "X", "forall"} <= {item.label for item in offered.items}
    outline = await main.ask("document_symbol", "DocumentSymbol")
    assert [x.name for x in outline] == ["X", "Y", "𝑍", "good", "mixed", "undefined"]
    assert str(outline[3].range) == "2:0-3:22"
    data = (await main.ask("semantic_tokens_full", "SemanticTokens")).data
    assert [list(data[at : at + 3]) for at in (0, 5, 10)] == [[0, 0, 6], [0, 7, 8], [1, 0, 3]]


async def errors_leave_the_rest_checked(main):
    main.write(TEXT.replace("<= X\n", "<=\n").replace("/ Y", "/ W"))
    await main.shows((3, 20, "ends too soon"), (6, 4, "refuted"), (7, 36, "`W` is not declared"))
    assert (await main.hints())[7] == "not checked"
    for end in range(0, len(TEXT), 7):
        main.write(TEXT[:end])
    for text, cause in [("(" * 20_000, "nested"), (" " * (limits.FILE_BYTES + 1), "limit")]:
        main.write(text)
        await main.shows((0, 10_000 * (cause == "nested"), cause))


async def imports_are_followed(main, library, path):
    main.write(TEXT)
    library.write("def Twice(x) = x")
    await main.shows((7, 36, "divides by zero"))
    library.write("def Twice(x) = y")
    await main.shows((0, 7, "lib.bl:1:16: `y` is not declared"), (7, 36, "divides"))
    await library.shows((0, 15, "`y` is not declared"))
    main.client.text_document_did_close(main.types.DidCloseTextDocumentParams(library.file))
    await library.shows()
    await main.shows((6, 4, "refuted"), (7, 36, "divides"))
    path.write_text("def Twice(x) = x")
    await main.shows((7, 36, "divides"))


async def session(folder):
    import pytest_lsp
    from lsprotocol import types

    warnings.simplefilter("error", pytest_lsp.LspSpecificationWarning)
    (folder / "lib.bl").write_text("# With ``` in it.\ndef Twice(x) = x & x\n")
    command = [sys.executable, "-m", "bl_verify", "lsp", "--timeout", "600"]
    client = await pytest_lsp.ClientServerConfig(command).start()
    client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda _: None)
    server = psutil.Process(client._server.pid)
    try:
        capabilities = pytest_lsp.client_capabilities("visual-studio-code")
        await client.initialize_session(types.InitializeParams(capabilities))
        main, library = (Editor(client, types, folder / name) for name in ("a.bl", "lib.bl"))
        await verdicts_arrive(main)
        await names_are_known(main, library)
        await errors_leave_the_rest_checked(main)
        await imports_are_followed(main, library, folder / "lib.bl")
        main.write(f"var X, Y\n{HARD}claim easy in Godel: show X < X")
        await main.shows((2, 6, "refuted"))
        assert (await main.hints(settled=False))[1] == "checking"
        family = server.children(recursive=True)
        await client.shutdown_session()
    except BaseException:
        server.kill()
        raise
    finally:
        await client.stop()
    assert client._server.returncode == 0 and not client.messages and len(family) >= 3
    while any(map(is_at_work, family)):
        await asyncio.sleep(0.01)


def is_at_work(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_session(tmp_path):
    asyncio.run(asyncio.wait_for(session(tmp_path.resolve()), 240))


def test_the_extra_is_named_if_it_is_missing(run, monkeypatch):
    monkeypatch.setattr("bl_verify.base.extras.find_spec", lambda name: None)
    result = run("lsp")
    assert result.exit_code == 2 and '".[editor]"' in result.stderr
