// Steers libFuzzer towards programs that parse.
#include "../../support/random.h"
#include "support/pool.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static bool is_word_byte(uint8_t byte) {
  return isalnum(byte) || byte == '_' || byte == '?';
}

// A random word, number or `?` of the text: its start, and its length in `*length`.
static size_t pick_word(const uint8_t *data, size_t size, uint64_t *state, size_t *length) {
  size_t begin = random_next(state) % size;
  while (begin + 1 < size && !is_word_byte(data[begin])) begin++;
  while (begin > 0 && is_word_byte(data[begin - 1])) begin--;
  for (*length = 0; begin + *length < size && is_word_byte(data[begin + *length]);) ++*length;
  return begin;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most) __attribute__((weak));

// Changes of single bytes nearly always break the syntax, so most changes here replace a whole
// word: a number by another, a name by one from elsewhere in the text.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  static const char *const numbers[] = {"0",
                                        "1",
                                        "2",
                                        "3",
                                        "4",
                                        "8",
                                        "16",
                                        "64",
                                        "?",
                                        "65536",
                                        "0x7fffffff",
                                        "0x10000000",
                                        "0x100000000",
                                        "0x0fffffffffffffff",
                                        "0x7fffffffffffffff"};
  uint64_t state = seed;
  if (size == 0 || random_next(&state) % 8 == 0) return LLVMFuzzerMutate(data, size, most);
  char word[64];
  size_t old_length, length, at = pick_word(data, size, &state, &old_length);
  const void *from = data + pick_word(data, size, &state, &length);
  if (isdigit(data[at]) || data[at] == '?') {
    from = numbers[random_next(&state) % COUNT_OF(numbers)];
    length = strlen(from);
  }
  if (length > sizeof word || size - old_length + length > most) return size;
  memcpy(word, from, length);
  memmove(data + at + length, data + at + old_length, size - at - old_length);
  memcpy(data + at, word, length);
  return size - old_length + length;
}
