// Which path the processor can take, in a build that dispatches. It is asked directly, so nothing
// needs to be linked or initialised first.
#ifndef SHAPE_DETAIL_CONVERT_PROCESSOR_H
#define SHAPE_DETAIL_CONVERT_PROCESSOR_H

#include <shape/detail/convert/target.h>

#if SHAPE_DISPATCHES

typedef struct shape_cpuid {
  uint32_t eax, ebx, ecx, edx;
} shape_cpuid;

SHAPE_FUNCTION shape_cpuid shape_cpuid_of(uint32_t leaf) {
  shape_cpuid answer;
  __asm__ volatile("cpuid"
                   : "=a"(answer.eax), "=b"(answer.ebx), "=c"(answer.ecx), "=d"(answer.edx)
                   : "a"(leaf), "c"(0));
  return answer;
}

// A bit for each kind of register that the operating system saves when it switches threads.
SHAPE_FUNCTION uint32_t shape_saved_registers(void) {
  uint32_t low;
  uint32_t high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

SHAPE_FUNCTION bool shape_has_bits(uint32_t bits, uint32_t wanted) {
  return (bits & wanted) == wanted;
}

// The path of 64 bytes needs VBMI, which permutes bytes. That also leaves out the first processors
// with AVX-512, which lower their clock when it is used.
__attribute__((cold, noinline, unused)) static int shape_ask_processor(void) {
  const uint32_t osxsave = 1U << 27; // in ecx of leaf 1
  const uint32_t avx = 1U << 28;
  const uint32_t f16c = 1U << 29;
  const uint32_t avx2 = 1U << 5; // in ebx of leaf 7
  const uint32_t avx512_f = 1U << 16;
  const uint32_t avx512_dq = 1U << 17;
  const uint32_t avx512_bw = 1U << 30;
  const uint32_t avx512_vl = 1U << 31;
  const uint32_t avx512_vbmi = 1U << 1;                          // in ecx of leaf 7
  const uint32_t avx_registers = 1U << 1 | 1U << 2;              // xmm and ymm
  const uint32_t avx512_registers = 1U << 5 | 1U << 6 | 1U << 7; // masks, and zmm in two parts

  uint32_t last_leaf = shape_cpuid_of(0).eax;
  if (last_leaf < 7 || !shape_has_bits(shape_cpuid_of(1).ecx, osxsave | avx | f16c)) return 16;
  uint32_t saved = shape_saved_registers();
  shape_cpuid newer = shape_cpuid_of(7);
  if (!shape_has_bits(saved, avx_registers) || !shape_has_bits(newer.ebx, avx2)) return 16;
  bool has_avx512 = shape_has_bits(saved, avx512_registers) &&
                    shape_has_bits(newer.ebx, avx512_f | avx512_dq | avx512_bw | avx512_vl) &&
                    shape_has_bits(newer.ecx, avx512_vbmi);
  return has_avx512 ? 64 : 32;
}

// Where each source file remembers the answer, or 0. Tests store a narrower path here to try it.
SHAPE_KERNEL int *shape_known_path(void) {
  static int path;
  return &path;
}

// The widest path that this processor can take. Threads that race to ask all store one answer.
SHAPE_KERNEL int shape_path(void) {
  int path = __atomic_load_n(shape_known_path(), __ATOMIC_RELAXED);
  if (SHAPE_UNLIKELY(path == 0)) {
    path = shape_ask_processor();
    __atomic_store_n(shape_known_path(), path, __ATOMIC_RELAXED);
  }
  return path;
}

#else

SHAPE_KERNEL int shape_path(void) {
  return SHAPE_VECTOR_BYTES;
}

#endif
#endif
