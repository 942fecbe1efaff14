# 32-bit Raspberry Pi OS on ARMv7. NEON is not assumed: its kernels are chosen at run time.
set(CMAKE_SYSTEM_PROCESSOR armv7l)
set(board pi32)
set(triplet arm-linux-gnueabihf)
set(cpu_flags -march=armv7-a+fp)
set(emulator qemu-arm -cpu cortex-a7)
include(${CMAKE_CURRENT_LIST_DIR}/board.cmake)
