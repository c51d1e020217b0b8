"""The work that the arenas of one file share. Slow, as it has to use that work up."""

import re

import arenas
import harness


class Budget(arenas.Case):
    def test_a_file_runs_out_of_work_but_the_next_import_does_not(self):
        hard = arenas.source_of(arenas.random_members(3, count=1000, steps=500, longest=150))
        plans = self.arenas("".join(hard.replace("arena a", f"arena a{i}") for i in range(6)),
                            name="busy")
        self.assertEqual(plans[0]["members"], plans[2]["members"])
        self.assertLess(plans[0]["bytes"], plans[-1]["bytes"])
        self.assert_sound(plans[-1])

        # A header's guard is a hash of its layouts.
        guard = re.search(r"#ifndef (\w+)", self.generate("hard", hard)).group(1)
        self.assertIn(guard, self.generate("both", 'import "busy.shape"; import "hard.shape";'))


if __name__ == "__main__":
    harness.main()
