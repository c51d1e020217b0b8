"""Lists what a C program can see of some headers, a line for each fact that must stay true."""

import json
import re
import subprocess

CLANG = ["clang-19", "-std=c11", "-xc"]


def enum_facts(node):
    value = -1
    for item in node.get("inner", []):
        if item["kind"] != "EnumConstantDecl":
            continue
        given = [inner for inner in item.get("inner", []) if "value" in inner]
        value = int(given[0]["value"]) if given else value + 1
        yield item["name"], f"= {value}"


def struct_facts(node):
    fields = [item for item in node.get("inner", []) if item["kind"] == "FieldDecl"]
    public = [field for field in fields if not field["name"].startswith(("detail", "shape_"))]
    for place, field in enumerate(public):
        yield node["name"], f"field {place} is {field['name']}: {field['type']['qualType']}"


def declared_facts(tree):
    for node in tree["inner"]:
        if node["kind"] == "FunctionDecl":
            yield node["name"], f"is {node['type']['qualType']}"
        elif node["kind"] == "VarDecl":
            yield node["name"], f"is a variable: {node['type']['qualType']}"
        elif node["kind"] == "TypedefDecl":
            yield node["name"], "is a type"
        elif node["kind"] == "EnumDecl":
            yield from enum_facts(node)
        elif node["kind"] == "RecordDecl" and "name" in node:
            yield from struct_facts(node)


def facts(source, *folders):
    """Pairs of a name and what holds of it, for the C text `source`."""
    def clang(*words):
        includes = [f"-I{folder}" for folder in folders]
        return subprocess.run([*CLANG, *includes, *words, "-"], input=source, text=True,
                              check=True, stdout=subprocess.PIPE).stdout

    yield from declared_facts(json.loads(clang("-fsyntax-only", "-Xclang", "-ast-dump=json")))
    for name in re.findall(r"^#define (\w+)", clang("-E", "-dM"), flags=re.M):
        yield name, "is a macro"


def lines(pairs):
    return {f"{name} {fact}" for name, fact in pairs}


def runtime_source(include):
    """C text that includes each public header of the runtime."""
    return "".join(f"#include <shape/{path.name}>\n"
                   for path in sorted((include / "shape").glob("*.h")))


def names_in_header(text, prefix):
    """The generated names, without the include guard, which is private."""
    names = set(re.findall(rf"\b(?:{prefix}|{prefix.upper()})_\w+", text))
    return names - set(re.findall(r"^#ifndef (\w+)", text, flags=re.M))


def names_declared_in(text):
    """The functions of a header: the only names that precede a bracket on an unindented line."""
    return set(re.findall(r"^(?:\w[^(\n]*[ *])?(shape_\w+)\(", text, flags=re.M))
