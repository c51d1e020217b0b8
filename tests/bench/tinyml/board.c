// The least firmware that runs a network, so that its size is the network's own. It reports the
// stack that a run takes: the free memory is marked first, and read back afterwards.
#include "net.shape.h"

enum { WRITE_TEXT = 0x04, EXIT = 0x18, FINISHED = 0x20026, MARKED_WORDS = 4096 };
#define MARK UINT32_C(0x5a5a5a5a)

// In board.S.
void board_semihost(int operation, uintptr_t argument);
uint32_t *board_stack_pointer(void);

extern uint32_t __stack[];
static net_activations arena;

void _start(void) {
  volatile uint32_t *top = board_stack_pointer(), *deepest = top - MARKED_WORDS;
  for (volatile uint32_t *word = deepest; word < top; word++) *word = MARK;

  net_activations_reset(&arena, net_weights_packed);
  int status = net_activations_run(&arena, net_weights_packed, NULL);

  while (*deepest == MARK) deepest++;
  uintptr_t bytes = status ? 0 : (uintptr_t)__stack - (uintptr_t)deepest;
  char digits[8] = {0};
  for (int i = 6; i >= 0; i--, bytes /= 10) digits[i] = (char)('0' + bytes % 10);
  board_semihost(WRITE_TEXT, (uintptr_t)digits);
  board_semihost(EXIT, FINISHED);
}
