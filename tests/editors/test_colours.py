"""Each editor's own engine colours every example, and must agree with a small parser here."""

import json
import os
import re
import unittest
from pathlib import Path

import harness

EDITORS = harness.ROOT / "editors"
EXTENSION = json.loads((EDITORS / "vscode/package.json").read_text())["contributes"]
NODE_MODULES = harness.ROOT / "build" / "node" / "node_modules"
TABLE = (harness.INCLUDE / "shape/detail/dtype_table.h").read_text()
DTYPES = re.findall(r"ROW\(SHAPE_\w+, +(\w+),", TABLE)

CORNERS = r"""
/* tensor x : f32[]; "
   // */ tensor model : u8[tensor: 0x1f, view: 1_000] /* 2 */ align(8); /// "3"
//// a rule
model step { step : model key("a \" // \u00e9"); i8 : i8[]; u8[2] : model type(f16); }
arena a { step step relu(min: -1.5e-3, max: 6.0) : step -> const; }
view v = model.slice(tensor: 1..).at(view: ?);
import"x.shape";const N=2;
""" + "".join(f"tensor t : {dtype}[];\n" for dtype in DTYPES)

TOKEN = re.compile(r"""(?P<documentation>///(?!/)[^\n]*) | (?P<comment>//[^\n]*|/\*.*?\*/)
                     | (?P<string>"(?:\\.|[^"\\])*") | (?P<word>[A-Za-z_]\w*)
                     | (?P<number>0[xX]\w+|\d[\d_]*(?:\.\d+)?(?:[eE][+-]?\d+)?)
                     | (?P<open>\?) | (?P<operator>->|\.\.|[-+*/%=]) | (?P<plain>\S)""",
                   re.X | re.S)


def word_kind(before, word, after):
    """`before` is the kind and text of the token before, and `after` the next token's match."""
    if before[1] in ";{}" and after.lastgroup in ("word", "string"):
        return "keyword"
    if before[0] == "keyword":
        return "name"
    if word in DTYPES and before[1] in ":(" and after[0] in "[;)":
        return "element"
    return {"(": "call", ":": "label"}.get(after[0], "plain")


def expected_kinds(text):
    """Yields where each token starts and ends, and its kind."""
    tokens = list(TOKEN.finditer(text))
    code = [token for token in tokens if token.lastgroup not in ("comment", "documentation")]
    following = dict(zip(code, code[1:]))
    before = ("plain", ";")
    for token in tokens:
        kind = token.lastgroup
        if kind == "word":
            kind = word_kind(before, token[0], following[token])
        if token in following:
            before = (kind, token[0])
        yield token.start(), token.end(), kind


class Colours(harness.Case):
    def samples(self):
        self.assertGreater(len(DTYPES), 20)
        examples = sorted((harness.ROOT / "examples").rglob("*.shape"))
        self.assertTrue(examples)
        # One byte, one UTF-16 unit and one character are then the same.
        texts = [re.sub(r"[^\0-\x7f]", "_", path.read_text()) for path in examples] + [CORNERS]
        return [self.write(f"{i}.shape", text) for i, text in enumerate(texts)]

    def assert_coloured(self, path, lines, kinds):
        """`lines` has the editor's name for each character's colour, and `kinds` explains it."""
        text = path.read_text()
        colours = [colour for line in lines for colour in [*line, None]]
        for start, end, kind in expected_kinds(text):
            found = {kinds[colour] for colour in colours[start:end] if colour is not None}
            self.assertEqual(found, {kind}, text[text.rfind("\n", 0, start) + 1:end])

    def errors(self):
        self.write("a b.shape", "tensor t : u8[];\nconst t = 1;\n")
        return self.shapec("check", "a b.shape", status=1).stderr


@unittest.skipUnless(NODE_MODULES.is_dir(), "./dev test --all installs vscode-textmate")
class VsCode(Colours):
    KINDS = {"comment.line.documentation": "documentation", "comment.line.double-slash": "comment",
             "comment.block": "comment", "string.quoted.double": "string", "source": "plain",
             "constant.character.escape": "string", "keyword.other": "keyword",
             "entity.name.type": "name", "storage.type": "element", "support.function": "call",
             "variable.parameter": "label", "constant.numeric": "number",
             "constant.language": "open", "keyword.operator": "operator"}

    def test_colours(self):
        samples = self.samples()
        grammar = EDITORS / "vscode" / EXTENSION["grammars"][0]["path"]
        result = self.command("node", Path(__file__).with_name("colour.js"), grammar, *samples,
                              env={**os.environ, "NODE_PATH": str(NODE_MODULES)})
        kinds = {f"{scope}.shape": kind for scope, kind in self.KINDS.items()}
        for path, lines in zip(samples, json.loads(result.stdout), strict=True):
            self.assert_coloured(path, lines, kinds)

    def test_errors_are_matched(self):
        pattern = EXTENSION["problemMatchers"][0]["pattern"]
        script = ("const [pattern, text] = process.argv.slice(1);"
                  "console.log(JSON.stringify(text.split('\\n').map(line => line.match(pattern))))")
        matches = json.loads(self.command("node", "-e", script, pattern["regexp"],
                                          self.errors()).stdout)
        found = [[match[pattern[part]] for part in ("file", "line", "column", "severity")]
                 for match in matches if match]
        self.assertEqual(found, [["a b.shape", "2", "7", "error"], ["a b.shape", "1", "8", "note"]])


class Vim(Colours):
    KINDS = {"": "plain", "shapeEscape": "string"} | {
        f"shape{kind.title()}": kind for kind in
        "documentation comment string keyword name element call label number open operator".split()}

    def vim(self, path, *commands):
        """Gives the value of the last command, which is an expression."""
        *actions, answer = commands
        self.write("script.vim", "\n".join([
            f"let &runtimepath = '{EDITORS / 'vim'},' . &runtimepath", "filetype plugin on",
            "syntax on", f"execute 'edit' fnameescape('{path}')", *actions,
            f"call writefile([json_encode({answer})], 'answer')", "quitall!"]))
        self.command("vim", "-N", "-u", "NONE", "-i", "NONE", "-n", "-e", "-s", "-S", "script.vim",
                     input="", env={**os.environ,
                                    "PATH": f"{harness.SHAPEC.parent}:{os.environ['PATH']}"})
        return json.loads((self.dir / "answer").read_text())

    def test_colours(self):
        colours = ("map(getline(1, '$'), {i, line -> map(range(len(line)),"
                   " {j -> synIDattr(synID(i + 1, j + 1, 1), 'name')})})")
        for path in self.samples():
            self.assert_coloured(path, self.vim(path, colours), self.KINDS)

    def test_make_lists_the_errors(self):
        self.errors()
        listed = self.vim("a b.shape", "silent make", "getqflist()")
        self.assertEqual([(item["lnum"], item["col"], item["type"]) for item in listed],
                         [(2, 7, "e"), (1, 8, "n")])


if __name__ == "__main__":
    harness.main()
