/* The nRF51822 of the first micro:bit. There is no heap: the stack has all the RAM that is left. */
MEMORY {
  flash (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}
ENTRY(board_reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > flash
  .ARM.exidx : { *(.ARM.exidx*) } > flash
  .data : ALIGN(4) { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > ram AT > flash
  .bss (NOLOAD) : { *(.bss*) *(COMMON) . = ALIGN(4); static_end = .; } > ram
}

flash_start = ORIGIN(flash);
data_image = LOADADDR(.data);
flash_end = data_image + SIZEOF(.data);
stack_top = ORIGIN(ram) + LENGTH(ram);
