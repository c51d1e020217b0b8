// Colours files with VS Code's own engine: node colour.js GRAMMAR FILE...
// Prints JSON: for each file and line, the innermost scope of each UTF-16 unit.
const fs = require('fs');
const oniguruma = require('vscode-oniguruma');
const textmate = require('vscode-textmate');

function colour(grammar, path) {
  let state = textmate.INITIAL;
  return fs.readFileSync(path, 'utf8').split('\n').map((line) => {
    const {tokens, ruleStack} = grammar.tokenizeLine(line, state);
    state = ruleStack;
    const scopes = new Array(line.length);
    for (const token of tokens) scopes.fill(token.scopes.at(-1), token.startIndex, token.endIndex);
    return scopes;
  });
}

async function main(grammarPath, ...paths) {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve('vscode-oniguruma/release/onig.wasm')));
  const raw = textmate.parseRawGrammar(fs.readFileSync(grammarPath, 'utf8'), grammarPath);
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => raw,
  });
  const grammar = await registry.loadGrammar(raw.scopeName);
  console.log(JSON.stringify(paths.map((path) => colour(grammar, path))));
}

main(...process.argv.slice(2));
