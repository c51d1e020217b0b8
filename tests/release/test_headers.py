"""A header that a release generated either works with today's runtime, or says what to do."""

from pathlib import Path

import harness

OLD = Path(__file__).parent / "0.1.0" / "headers"


class Headers(harness.Case):
    def include(self, name):
        self.write(f"{name}.shape.h", (OLD / f"{name}.shape.h.txt").read_bytes())
        return f'#include "{name}.shape.h"\n'

    def test_one_without_conversions_still_works(self):
        self.run_program(self.include("plain") + """
            int main(void) {
              static plain_work arena;
              static plain_gradient blob;
              static plain_weights weights;
              plain_work_enter(&arena, PLAIN_WORK_STEP_S);
              plain_image_set(plain_work_member_x(&arena), 1, 2, -7);
              blob.diff = *plain_work_member_x(&arena);
              plain_work_leave(&arena);
              plain_gradient_update(&blob, 2);
              weights.first = blob.data;
              const plain_weights *mapped;
              shape_file file;
              if (plain_weights_save(&weights, "image")) return 1;
              if (plain_weights_map(&mapped, &file, "image")) return 1;
              plain_any any;
              shape_tensor generic = plain_image_generic_const(&mapped->first);
              if (plain_any_match_const(&any, &generic)) return 2;
              return (int)(plain_any_get(&any, 1, 2) +
                           plain_row_get(plain_row_of_const(&mapped->first, 1), 2));
            }\n""", status=28)

    def test_one_with_conversions_asks_to_be_generated_again(self):
        for compiler in ("gcc", "clang-19"):
            errors = self.compile(self.include("turning"), compiler=compiler, link=False,
                                  status=1).stderr
            first = next(line for line in errors.splitlines() if "error" in line)
            self.assertIn("generate it again", first)


if __name__ == "__main__":
    harness.main()
