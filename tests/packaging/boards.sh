#!/usr/bin/env bash
# usage: tests/packaging/boards.sh
# Cross-builds the boards' packages and trains through them under QEMU, beside this machine's pith.
source "$(dirname "$0")/common.sh"
build release
host=$root/build/pith

# A .deb runs on what its Depends line brings, and a tarball on the C library alone.
for board in pi64 pi32; do
    unpack_packages $board
    "$root/toolchains/sysroot" $board $board/deb-system "$(dpkg-deb --field $board/pith.deb Depends)"
    "$root/toolchains/sysroot" $board $board/tar-system libc6
done
a53() { qemu-aarch64 -cpu cortex-a53 -L pi64/deb-system pi64/deb/usr/bin/pith "$@"; }
a72() { qemu-aarch64 -cpu cortex-a72 -L pi64/deb-system pi64/deb/usr/bin/pith "$@"; }
a76() { qemu-aarch64 -cpu cortex-a76 -L pi64/tar-system pi64/tar/bin/pith "$@"; }
armv6() { qemu-arm -cpu cortex-a7 -L pi32/deb-system armv6/pith "$@"; }
armv7() { qemu-arm -cpu cortex-a7 -L pi32/deb-system pi32/deb/usr/bin/pith "$@"; }
armv7_without_neon() { qemu-arm -cpu cortex-a7,neon=off -L pi32/tar-system pi32/tar/bin/pith "$@"; }

neon_is_chosen_where_the_cpu_has_it() {
    for cpu in a53 a72 a76 armv7; do
        $cpu info --json | jq -e '.isa == "neon"'
    done
    armv7_without_neon info --json | jq -e '.isa == "scalar"'
}

# Each epoch runs on another CPU, from the file that the one before saved.
a_model_travels_and_keeps_the_hosts_losses() {
    local epoch=0 flags=()
    for cpu in a72 a76 armv7 armv7_without_neon "$host" a53; do
        epoch=$((epoch + 1))
        agree "$(train_briefly "$cpu" travels.safetensors --epochs $epoch "${flags[@]}")" \
            "$(train_briefly "$host" stays.safetensors --epochs $epoch --force)"
        flags=(--resume)
    done
}

# Criterion is not packaged for ARMv7, so its other kernels are checked through the command.
every_objective_agrees_on_armv7() {
    local objective flags
    for objective in "--likelihood gaussian --activation tanh" "--likelihood l1 --samples 3 --iwae" \
        "--model ae --activation sigmoid --contractive 0.1 --denoise 0.2" \
        "--conv 3,5 --limit 8" "--conditional --binarize --free-bits 0.5 --batch-size 3"; do
        read -ra flags <<<"--limit 30 $objective --hidden 37 --latent 5 --force"
        agree "$(train_briefly armv7 armv7.safetensors "${flags[@]}")" \
            "$(train_briefly "$host" host.safetensors "${flags[@]}")"
    done
}

armv7_divides_within_an_ulp() {
    choose_board pi32
    "$triplet-gcc" -O2 -march=armv7-a -mfpu=neon-vfpv4 -static -o arithmetic \
        -idirafter "$sysroot/usr/include/$triplet" "$root/tests/packaging/armv7_arithmetic.c" -lm
    qemu-arm -cpu cortex-a7 arithmetic
}

# On a board, 32-bit Raspberry Pi OS compiles for ARMv6, which has no 64-bit atomics. Debian's
# libraries are for ARMv7, so the result runs on that.
it_links_for_armv6() {
    sed "s/-march=armv7-a+fp/\"-march=armv6+fp -marm\"/; s|\${CMAKE_CURRENT_LIST_DIR}|$root/toolchains|" \
        "$root/toolchains/pi32.cmake" >armv6.cmake
    cmake -S "$root" -B armv6 -G Ninja --toolchain "$work/armv6.cmake" -DPITH_BUILD_TESTS=OFF
    cmake --build armv6
    arm-linux-gnueabihf-readelf -A "$(find armv6 -path "*/pith_objects.dir/*/team.c.o")" |
        grep 'Tag_CPU_arch: v6$'
    agree "$(train_briefly armv6 armv6.safetensors)" \
        "$(train_briefly "$host" plain.safetensors)"
}

# refused ARGUMENTS: ARMv7's pith fails with a message, not with a signal.
refused() {
    local status=0
    armv7 "$@" 2>message || status=$?
    cat message
    ((status == 1 || status == 2)) && test -s message
}

# Each size wraps round to a small one in 32 bits.
no_size_overflows_on_32_bits() {
    refused plan "$data" --limit 10 --hidden 65536,65536
    refused plan "$data" --limit 10 --hidden 32768,32768
    refused plan "$data" --limit 10 --hidden 4096 --latent 4096 --samples 8192
    printf '\0\0\10\3\0\1\0\0\0\0\1\0\0\0\1\0' >65536x256x256.idx
    refused plan 65536x256x256.idx
    printf '\223NUMPY\1\0\166\0%-117s\n1234' \
        "{'descr': '<f4', 'fortran_order': False, 'shape': (4294967297, 1), }" >long.npy
    refused plan long.npy
    train_briefly "$host" small.safetensors --hidden 8 --latent 4
    refused sample small.safetensors -n $((1 << 28)) -o many.npy
    refused sample small.safetensors -n $(((1 << 32) + 1)) -o many.npy
}

run_checks neon_is_chosen_where_the_cpu_has_it a_model_travels_and_keeps_the_hosts_losses \
    every_objective_agrees_on_armv7 armv7_divides_within_an_ulp it_links_for_armv6 \
    no_size_overflows_on_32_bits
