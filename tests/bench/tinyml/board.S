  .syntax unified
  .thumb
  .global board_semihost, board_stack_pointer

  .thumb_func
board_semihost:
  bkpt 0xab
  bx lr

  .thumb_func
board_stack_pointer:
  mov r0, sp
  bx lr
