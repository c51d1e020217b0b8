"""Arenas written from lists of lifetimes, for the scripts beside this one."""

import json

import harness


def source_of(members, attributes=""):
    """An arena `a` of members (name, type, first step, last step), with steps s0, s1 and so on."""
    named = [[] for _ in range(1 + max(last for _, _, _, last in members))]
    for name, _, first, last in members:
        for step in {first, last}:
            named[step].append(name)
    lines = [f"arena a {attributes} {{"] + [f"  {name} : {kind};" for name, kind, _, _ in members]
    for step, names in enumerate(named):
        scratch = f"scratch({', '.join(names)})" if names else ""
        lines.append(f"  step s{step} {scratch} : -> ;")
    return "\n".join(lines + ["}\n"])


def random_members(seed, count, steps, longest):
    """Vectors of mixed element types and alignments, most of them no multiple of 8 bytes."""
    chance = harness.seeded(seed)
    members = []
    for i in range(count):
        dtype = chance.choice(["u8", "u8", "i16", "f32", "i32", "f64"])
        align = chance.choice(["", "", "", "", " align(32)"])
        first = chance.randrange(steps)
        members.append((f"m{i}", f"{dtype}[n: {chance.randint(1, 40)}]{align}", first,
                        min(steps - 1, first + chance.randrange(longest))))
    return members


class Case(harness.Case):
    def arenas(self, source, name="net"):
        """What `describe --json` says of a file's arenas."""
        self.write(f"{name}.shape", source)
        return json.loads(self.shapec("describe", f"{name}.shape", "--json").stdout)["arenas"]

    def assert_sound(self, arena):
        members = [m for m in arena["members"] if m["bytes"]]
        for i, a in enumerate(members):
            self.assertLessEqual(a["offset"] + a["bytes"], arena["bytes"])
            for b in members[:i]:
                self.assertFalse(a["first"] <= b["last"] and b["first"] <= a["last"]
                                 and a["offset"] < b["offset"] + b["bytes"]
                                 and b["offset"] < a["offset"] + a["bytes"], (a, b))
