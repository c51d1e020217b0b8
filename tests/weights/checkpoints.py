"""Writes GGUF metadata, split GGUFs and indexes of shards, from their formats' descriptions."""

import json
import struct

import writers

# By gguf_metadata_value_type.
LETTERS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?",
           10: "Q", 11: "q", 12: "d"}
UINT16, UINT32, INT32, FLOAT32, BOOL, STRING, ARRAY = 2, 4, 5, 6, 7, 8, 9


def encode(kind, value, order="<"):
    """An array's value is (the type of its elements, a list of their values)."""
    if kind == STRING:
        return writers.gguf_string(value, order)
    if kind == ARRAY:
        inner, elements = value
        return struct.pack(order + "IQ", inner, len(elements)) + b"".join(
            encode(inner, element, order) for element in elements)
    return struct.pack(order + LETTERS[kind], value)


def metadata(entries, order="<"):
    """Turns {key: (type, value)} into what writers.gguf takes."""
    return [(key, kind, encode(kind, value, order)) for key, (kind, value) in entries.items()]


def split_gguf(stem, parts, entries=None, **changes):
    """Gives {file name: content}. `parts` has a list of tensors for each file."""
    files = {}
    for number, tensors in enumerate(parts):
        numbers = {"no": number, "count": len(parts), "total": sum(map(len, parts)), **changes}
        own = {**((entries or {}) if number == 0 else {}),
               "split.no": (UINT16, numbers["no"]), "split.count": (UINT16, numbers["count"]),
               "split.tensors.count": (INT32, numbers["total"])}
        name = f"{stem}-{number + 1:05}-of-{len(parts):05}.gguf"
        files[name] = writers.gguf(tensors, metadata(own))
    return files


def sharded(shards, name="model.safetensors.index.json"):
    """Gives {file name: content}. `shards` maps a file's name to what writers.safetensors takes."""
    index = {"metadata": {"total_size": 7},
             "weight_map": {key: file for file, tensors in shards.items() for key in tensors}}
    files = {file: writers.safetensors(tensors, {"format": "pt"})
             for file, tensors in shards.items()}
    return {name: json.dumps(index, indent=2), **files}
