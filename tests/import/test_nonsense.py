"""Operators with random operands are refused, or give a file that compiles and packs.

Most of these models make no sense, but unlike a fuzzer's they are all well-formed FlatBuffers. The
fuzz target checks each, and ends with a signal at the first that goes wrong.
"""

import numpy

import harness
from tflite_models import OPERATORS, Model

EXTENTS = [1, 1, 1, 2, 2, 2, 3, 4, 0]
INTEGERS = [0, 0, 0, 1, 1, 1, 2, 2, -1, 3, -2, 2**31 - 1, -2**31]


def nonsense(chance):
    model = Model()
    dtype = chance.choice(["float32", "float32", "int8", "int8", "uint8", "int16", "int32", "bool"])
    usual = [chance.choice(EXTENTS[:-1]) for _ in range(chance.choice([0, 1, 2, 3, 4, 4, 4]))]

    def form():
        shape = list(usual)
        if chance.random() < 0.2:
            shape = chance.choices(EXTENTS, k=chance.randint(0, 5))
        elif shape and chance.random() < 0.3:
            shape[chance.randrange(len(shape))] = chance.choice(EXTENTS + [2**31 - 1])
        scale = chance.choice([0.5, 0.5, 0.5, 0.01, None, 0.0, 1e30, [0.5, 0.25], float("nan")])
        signature = [chance.choice([-1, extent]) for extent in shape]
        return dict(shape=shape, dtype=dtype if chance.random() < 0.95 else "int64", scale=scale,
                    zero_point=chance.choice([0, 3]), axis=chance.randint(0, 3),
                    signature=signature if chance.random() < 0.1 else None)

    def operand():
        kind, given = chance.random(), form()
        if kind < 0.35:
            return chance.choice(model.outputs) if model.outputs else model.input(**given)
        if kind < 0.45:
            return model.input(**given)
        if kind < 0.5:
            return chance.choice([-1, model.tensor(more={5: b"\1"}, **given)])
        if kind < 0.7 and numpy.prod(given["shape"], dtype=float) < 1000:
            return model.tensor(data=numpy.ones(given["shape"], given["dtype"]).tobytes(), **given)
        shape = chance.choice([(), (1,), (2,), (len(usual),), (len(usual),), (len(usual), 2)])
        values = chance.choices(INTEGERS, k=int(numpy.prod(shape)))
        return model.constant(numpy.reshape(values, shape), "int32")

    for _ in range(chance.choice([1, 1, 2, 3])):
        inputs = [operand() for _ in range(chance.choice([0, 1, 2, 2, 3, 3, 4, 5]))]
        outputs = [model.tensor(**form()) for _ in range(chance.choice([0, 1, 1, 1, 1, 1, 2]))]
        options = chance.choice([[], [0, 1, 1], chance.choices(INTEGERS, k=6)])
        model.add(chance.choice([*OPERATORS, "State", "Scratch"]), inputs, outputs, options)
        model.outputs += outputs
    return model.encode()


class Nonsense(harness.Case):
    def test_random_operands(self):
        chance = harness.seeded(1)
        paths = [self.write(f"{i}.tflite", nonsense(chance)) for i in range(1500)]
        self.command(harness.BUILD / "fuzz" / "fuzz_kernels", *paths)


if __name__ == "__main__":
    harness.main()
