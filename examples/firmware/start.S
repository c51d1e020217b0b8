@ What C cannot say: the vector table, marking the unused stack, and the semihosting call.
  .syntax unified
  .thumb

  .section .vectors, "a"
  .word stack_top, board_reset, board_fault, board_fault

  .text
  .global board_reset, board_semihost

  .thumb_func
board_reset:
  ldr r0, =board_unused_mark
  ldr r0, [r0]
  ldr r1, =static_end
  mov r2, sp
1:
  stmia r1!, {r0}
  cmp r1, r2
  bne 1b
  bl board_start

  .thumb_func
board_semihost:
  bkpt 0xab
  bx lr
