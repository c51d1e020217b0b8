"""Views and strides, where it takes a flag or a compiler to see them."""

import harness


class Views(harness.Case):
    def test_fits_answers_without_checks(self):
        self.generate("m", "tensor t : u8[h: ?, w: ?];\nview crop = t.window(h: 224, w: 224);\n")
        self.run_program("""#include "m.shape.h"
            int main(void) {
              const m_t small = {NULL, 120, 160, true}, large = {NULL, 225, 224, true};
              return m_crop_fits(&small, 0, 0) || !m_crop_fits(&large, 1, 0) ||
                     m_crop_fits(&large, 0, 1);
            }\n""", "-DNDEBUG")

    def test_a_product_with_a_stride_macro_does_not_overflow(self):
        self.generate("m", "tensor t : f64[q: 4740, a: 840, b: 840];\nview back = t.flip(q);\n"
                           "tensor small : f64[a: 840, b: 840];\n")
        self.compile("""#include "m.shape.h"
            _Static_assert(M_T_DIM_Q * M_T_STRIDE_Q == 3344544000, "");
            _Static_assert(M_BACK_DIM_Q * M_BACK_STRIDE_Q == -3344544000, "");
            _Static_assert(sizeof M_SMALL_STRIDE_A == sizeof(int), "");\n""", link=False)

    def test_a_flipped_view_cannot_be_wrapped(self):
        header = self.generate("m", "tensor a : f32[i: 3];\nview back = a.flip(i);\n"
                               "view forth = back.flip(i);\n")
        self.assertNotIn("m_back_wrap", header)
        self.assertIn("m_forth_wrap", header)


if __name__ == "__main__":
    harness.main()
