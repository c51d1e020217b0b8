# Arm's MPS2 board with a Cortex-M4, as QEMU has it. Files and arguments come from the host, through
# newlib's semihosting, so the program is the same as on a desktop.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m4 -mthumb -ffunction-sections -fdata-sections")
set(CMAKE_EXE_LINKER_FLAGS_INIT "--specs=nano.specs --specs=rdimon.specs -Wl,--gc-sections")
set(TINYML_MEMORY_MAP ${CMAKE_CURRENT_LIST_DIR}/memory.ld)
# Without a memory map, CMake's trial programs cannot be linked.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
