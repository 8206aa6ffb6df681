// Starts `bl-verify lsp` in a trusted folder, and again when a setting changes.
const { window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;
let restarting = Promise.resolve();

async function stop() {
  if (client?.isRunning()) await client.dispose();
  client = undefined;
}

async function start() {
  await stop();
  if (!workspace.isTrusted) return;
  const settings = workspace.getConfiguration("bl-verify");
  const command = settings.get("path");
  const args = ["lsp", "--timeout", String(settings.get("timeout"))];
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "bl" }));
  client = new LanguageClient("bl-verify", "bl-verify", { command, args }, { documentSelector });
  await client.start();
}

function restart() {
  restarting = restarting.then(start).catch(() => {
    window.showErrorMessage(
      "bl-verify did not start. Install it with the extra `editor`, and give its full path in " +
        "the setting bl-verify.path.",
    );
  });
  return restarting;
}

exports.activate = (context) => {
  context.subscriptions.push(
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("bl-verify")) restart();
    }),
  );
  return restart();
};

exports.deactivate = () => restarting.then(stop);
