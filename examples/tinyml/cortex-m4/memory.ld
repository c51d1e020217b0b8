/* The board has 4 MiB for code and 4 MiB for data. QEMU loads both from the program's file. */
MEMORY {
  flash (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}
ENTRY(_start)
__stack = ORIGIN(ram) + LENGTH(ram);

SECTIONS {
  .text : {
    LONG(__stack) LONG(_start | 1) /* all of the vector table that a reset needs */
    *(.text*) *(.rodata*) KEEP(*(.init)) KEEP(*(.fini))
  } > flash
  .ARM.exidx : { *(.ARM.exidx*) } > flash
  .data : { *(.data*) } > ram
  .bss : ALIGN(8) { __bss_start__ = .; *(.bss*) *(COMMON) __bss_end__ = ALIGN(8); } > ram
  end = __bss_end__; /* the C library's files take their buffers from here on */
  __end__ = end;
}
