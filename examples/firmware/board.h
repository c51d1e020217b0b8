// The board: a BBC micro:bit, whose output goes to the debugger or emulator.
#ifndef FIRMWARE_BOARD_H
#define FIRMWARE_BOARD_H

#include <stdint.h>

typedef struct board_usage {
  int32_t flash_bytes, static_bytes;
  int32_t stack_bytes; // the most since reset
} board_usage;

board_usage board_measure(void);
void board_print(const char *text);
void board_print_number(int32_t number);

#endif
