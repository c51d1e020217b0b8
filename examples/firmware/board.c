// From reset to main, and output by Arm's semihosting calls.
#include "board.h"

enum { WRITE_TEXT = 0x04, EXIT = 0x18, EXIT_FINISHED = 0x20026, EXIT_FAILED = 0x20023 };

// From start.S and board.ld.
void board_semihost(int operation, uintptr_t argument);
extern const uint32_t flash_start[], flash_end[], data_image[];
extern uint32_t data_start[], data_end[], static_end[], stack_top[];

// start.S fills the free RAM with this before any C runs.
const uint32_t board_unused_mark = 0x5a5a5a5a;

int main(void);

static int32_t bytes_between(const uint32_t *start, const uint32_t *end) {
  return (int32_t)((uintptr_t)end - (uintptr_t)start);
}

void board_start(void) {
  int32_t data_words = bytes_between(data_start, data_end) / 4;
  for (int32_t i = 0; i < bytes_between(data_start, static_end) / 4; i++)
    data_start[i] = i < data_words ? data_image[i] : 0;
  board_semihost(EXIT, main() == 0 ? EXIT_FINISHED : EXIT_FAILED);
}

// A failed index check traps, and so comes here too.
void board_fault(void) {
  board_print("fault\n");
  board_semihost(EXIT, EXIT_FAILED);
}

board_usage board_measure(void) {
  const uint32_t *deepest = static_end;
  while (*deepest == board_unused_mark) deepest++;
  return (board_usage){bytes_between(flash_start, flash_end), bytes_between(data_start, static_end),
                       bytes_between(deepest, stack_top)};
}

void board_print(const char *text) {
  board_semihost(WRITE_TEXT, (uintptr_t)text);
}

void board_print_number(int32_t number) {
  char text[12] = {0}, *first = text + sizeof text - 1;
  uint32_t rest = number < 0 ? 0 - (uint32_t)number : (uint32_t)number;
  do *--first = (char)('0' + rest % 10);
  while (rest /= 10);
  if (number < 0) *--first = '-';
  board_print(first);
}
