# 64-bit Raspberry Pi OS. Plain ARMv8.0, so one binary serves the Zero 2 W, 3, 4 and 5.
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(board pi64)
set(triplet aarch64-linux-gnu)
set(cpu_flags -march=armv8-a)
set(emulator qemu-aarch64 -cpu cortex-a53)
include(${CMAKE_CURRENT_LIST_DIR}/board.cmake)
