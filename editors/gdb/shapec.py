"""Shows shapec's tensors in gdb as nested rows of values. Load it with `source shapec.py`.

Debug information knows a tensor only as a flat array. Its axes are read from the generated header,
which gdb finds as it finds any source file: the type's `_offset` function checks each index against
its extent, and then gives the element's place. So nothing is added to the program and none of it is
run, and optimised builds and core files print too.
"""

import ast
import functools
import math
import operator
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator, Optional

import gdb  # type: ignore[import]

# The formats of `struct`. The other element types are read in `element_at`.
FORMATS = {"f16": "e", "f32": "f", "f64": "d", "i8": "b", "i16": "h", "i32": "i", "i64": "q",
           "u8": "B", "u16": "H", "u32": "I", "u64": "Q", "bool": "?"}
READABLE = {*FORMATS, "bf16", "i4", "u4"}

# All that an offset or an extent is made of. No operand of a division is negative.
OPERATIONS: dict[object, Callable[..., int]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Mod: operator.mod,
    ast.Div: operator.floordiv, ast.RShift: operator.rshift, ast.BitAnd: operator.and_,
    ast.USub: operator.neg, "shape_ceil_div": lambda a, b: int(-(-a // b)),
    "shape_floor_div": operator.floordiv, "shape_min": min, "shape_max": max}


@dataclass
class Tensor:
    dtype: str
    axes: list[str]  # empty strings if they have no names
    extents: list[int]
    address: int
    offset: Callable[[list[int]], int]


# Reading a generated header


def evaluate(node: ast.expr, values: dict[str, int]) -> int:
    if isinstance(node, ast.Constant):
        return int(str(node.value))
    if isinstance(node, ast.Name):
        return values[node.id]
    if isinstance(node, ast.UnaryOp):
        return OPERATIONS[type(node.op)](evaluate(node.operand, values))
    if isinstance(node, ast.BinOp):
        return OPERATIONS[type(node.op)](evaluate(node.left, values), evaluate(node.right, values))
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return OPERATIONS[node.func.id](*(evaluate(operand, values) for operand in node.args))
    raise KeyError(ast.dump(node))


def parse(expression: str) -> ast.expr:
    """Without its casts, the C is also Python. Names get a `_`, since `in` is Python's own."""
    plain = re.sub(r"\((?:ptrdiff_t|size_t|u?int64_t)\)|\bU?INT64_C", "", expression)
    renamed = re.sub(r"\b(t->)?([A-Za-z_]\w*)\b(?!\()",
                     lambda name: f"{'field' if name[1] else 'index'}_{name[2]}", plain)
    return ast.parse(" ".join(renamed.split()), mode="eval").body


@functools.lru_cache(maxsize=16)
def functions_in(path: str, modified: float) -> dict[str, str]:
    """The bodies of a header's functions, by name. `modified` only keeps the cache fresh."""
    text = Path(path).read_text(encoding="utf-8")
    return dict(re.findall(r"^SHAPE_[A-Z]+ [\w *]*?(\w+)\([^{;]*\{\n(.*?)^\}", text, re.M | re.S))


def functions_beside(type_name: str) -> dict[str, str]:
    symbol = gdb.lookup_static_symbol(type_name)
    if symbol is None or symbol.symtab is None or not symbol.symtab.filename.endswith(".h"):
        return {}
    path = Path(symbol.symtab.fullname())
    return functions_in(str(path), path.stat().st_mtime)


def dtype_name(value: Any) -> str:
    return str(value).removeprefix("SHAPE_").lower()


def generated_tensor(name: str, value: Any) -> Optional[Tensor]:
    """`value` is a tensor or a handle, or a pointer to a view."""
    functions = functions_beside(name)
    if f"{name}_offset" not in functions:
        return None
    is_view = value.type.strip_typedefs().code == gdb.TYPE_CODE_PTR
    fields = [] if is_view else [field.name for field in value.type.strip_typedefs().fields()]
    if is_view:
        address = int(value)
    else:
        address = int(value["data"] if "read_only" in fields else value.address)
    if "dtype" in fields:
        dtype = dtype_name(value["dtype"])
    else:
        dtype = re.findall(r"\bSHAPE_(BOOL|[A-Z]+\d\w*)\b", functions[f"{name}_generic_const"])[0]

    body = functions[f"{name}_offset"]
    known = {f"field_{field}": int(value[field]) for field in fields if field != "data"}
    checks = re.findall(r'SHAPE_CHECK_INDEX\("\w+",\s+"(\w+)",\s+(\w+),\s+([^;]*)\);', body)
    parameters = [f"index_{parameter}" for _, parameter, _ in checks]
    place = parse(re.findall(r"return ([^;]*);", body)[0])
    return Tensor(dtype.lower(), [axis for axis, _, _ in checks],
                  [evaluate(parse(extent), known) for _, _, extent in checks], address,
                  lambda indices: evaluate(place, known | dict(zip(parameters, indices))))


def generic_tensor(value: Any) -> Tensor:
    layout = value["layout"]
    rank, block_count = int(layout["rank"]), int(layout["block_count"])
    if not (0 <= rank <= 12 and 0 <= block_count <= 12):
        raise ValueError("it has not been set")
    blocks = [layout["block"][i] for i in range(block_count)]

    def offset(indices: list[int]) -> int:
        total, rest = 0, list(indices)
        for block in reversed(blocks):
            axis = int(block["axis"])
            rest[axis], digit = divmod(rest[axis], int(block["size"]))
            total += digit * int(block["stride"])
        return total + sum(index * int(layout["stride"][i]) for i, index in enumerate(rest))

    return Tensor(dtype_name(value["dtype"]), [""] * rank,
                  [int(layout["extent"][i]) for i in range(rank)], int(value["data"]), offset)


# Showing a tensor


def element_at(tensor: Tensor, offset: int) -> Any:
    memory = gdb.selected_inferior()
    order = ">" if "big endian" in gdb.execute("show endian", to_string=True) else "<"
    if tensor.dtype in ("i4", "u4"):
        byte = bytes(memory.read_memory(tensor.address + offset // 2, 1))[0]
        nibble = byte >> 4 if offset % 2 else byte & 15
        return nibble - 16 if tensor.dtype == "i4" and nibble >= 8 else nibble
    form = order + FORMATS.get(tensor.dtype, "H")
    size = struct.calcsize(form)
    number, = struct.unpack(form, memory.read_memory(tensor.address + offset * size, size))
    if tensor.dtype == "bf16":
        number, = struct.unpack("f", struct.pack("I", number << 16))
    return number


def element_text(tensor: Tensor, indices: list[int]) -> str:
    number = element_at(tensor, tensor.offset(indices))
    if isinstance(number, float) and tensor.dtype != "f64":
        return f"{number:.9g}"
    return str(number).lower().removesuffix(".0")


class Printer:
    """Honours `set print elements`, and with `set print pretty` gives each row a line."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor = tensor
        self.left = math.inf

    def items(self, indices: list[int]) -> Iterator[str]:
        for index in range(self.tensor.extents[len(indices)]):
            if self.left <= 0:
                yield "..."
                return
            yield self.rows([*indices, index])

    def rows(self, indices: list[int]) -> str:
        axes_left = len(self.tensor.extents) - len(indices)
        if axes_left == 0:
            self.left -= 1
            return element_text(self.tensor, indices)
        if axes_left == 1 or not gdb.parameter("print pretty"):
            return "{" + ", ".join(self.items(indices)) + "}"
        return "{" + f",\n {' ' * len(indices)}".join(self.items(indices)) + "}"

    def to_string(self) -> str:
        tensor = self.tensor
        axes = [f"{axis}: {extent}" if axis else str(extent)
                for axis, extent in zip(tensor.axes, tensor.extents)]
        title = f"{tensor.dtype}[{', '.join(axes)}]"
        if min(tensor.extents, default=1) <= 0:
            return f"{title} {{}}"
        self.left = gdb.parameter("print elements") or math.inf
        try:
            return title + ("\n" if gdb.parameter("print pretty") else " ") + self.rows([])
        except gdb.MemoryError:
            return f"{title} <cannot read its elements at {tensor.address:#x}>"


def find_tensor(value: Any) -> Optional[Tensor]:
    kind = value.type.strip_typedefs()
    is_pointer = kind.code == gdb.TYPE_CODE_PTR
    record = kind.target().strip_typedefs() if is_pointer else kind
    if record.code != gdb.TYPE_CODE_STRUCT or not record.tag:
        return None
    # A view is an incomplete type, which gdb cannot dereference: the pointer stands for it.
    is_view = not record.fields()
    if is_view != is_pointer or (is_view and not int(value)):
        return None
    if record.tag == "shape_tensor":
        return generic_tensor(value)
    if is_view or record.fields()[0].name == "data":
        return generated_tensor(record.tag, value)
    return None


def find_printer(value: Any) -> Optional[Printer]:
    try:
        tensor = find_tensor(value)
    except (gdb.error, LookupError, OSError, SyntaxError, TypeError, ValueError, ZeroDivisionError):
        return None  # the header is gone or the value is not yet set, so gdb shows it as it is
    return Printer(tensor) if tensor and tensor.dtype in READABLE else None


gdb.pretty_printers.append(find_printer)
