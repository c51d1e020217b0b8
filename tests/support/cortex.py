"""Builds C programs for Cortex-M cores and runs them in qemu, with stdio through semihosting."""

from pathlib import Path
from typing import NamedTuple

COMPILER, EMULATOR = "arm-none-eabi-gcc", "qemu-system-arm"

# Turns on the floating-point unit, and perhaps the trap for unaligned access, before newlib starts.
# A fault ends the run with status 1. The heap follows the program, wherever qemu puts the stack.
START = """
  .syntax unified
  .thumb
  .section .vectors, "aR"
  .word 0x20010000, reset, fault, fault, fault, fault, fault
  .text
  .thumb_func
reset:
  ldr r0, =0xe000ed88
  ldr r1, =0x00f00000
  str r1, [r0]
  ldr r0, =0xe000ed14
  ldr r1, [r0]
  movs r2, #TRAP_BIT
  orrs r1, r2
  str r1, [r0]
  isb
  ldr r0, =_start
  bx r0
  .thumb_func
fault:
  movs r0, #0x18
  ldr r1, =0x20023
  bkpt 0xab
  .global _sbrk
  .thumb_func
_sbrk:
  ldr r1, =heap_end
  ldr r2, [r1]
  adds r0, r2
  str r0, [r1]
  movs r0, r2
  bx lr
  .data
  .balign 4
heap_end:
  .word end
"""

ALIGNED_LIBRARY = ["-mcpu=cortex-m0", "-mthumb"]


class Core(NamedTuple):
    flags: list[str]
    board: str
    memory: int  # the start of the board's largest RAM
    traps_unaligned: bool = False

    def link_command(self, folder: Path, objects: list[str], program: str) -> list[str]:
        start = folder / "start.s"
        start.write_text(START.replace("TRAP_BIT", "8" if self.traps_unaligned else "0"))
        return [COMPILER, *(ALIGNED_LIBRARY if self.traps_unaligned else self.flags),
                "--specs=rdimon.specs", str(start), *objects, "-lm", "-o", program,
                f"-Wl,-Ttext-segment={self.memory:#x},--section-start=.vectors=0"]

    def run_command(self, program: str) -> list[str]:
        return [EMULATOR, "-M", self.board, "-display", "none", "-semihosting",
                "-kernel", program]


# qemu's one board with a Cortex-M0 has 16 KB of RAM, so that code runs on an M4 that traps as an M0
# would.
M0 = Core(ALIGNED_LIBRARY, "mps2-an386", 0x21000000, traps_unaligned=True)
M4 = Core(["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard"], "mps2-an386", 0x21000000)
M4_ALIGNED = Core(["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=softfp", "-mno-unaligned-access"],
                  "mps2-an386", 0x21000000, traps_unaligned=True)
M55 = Core(["-mcpu=cortex-m55", "-mthumb", "-mfloat-abi=hard"], "mps3-an547", 0x60000000)
