#!/usr/bin/env bash
# usage: tests/packaging/host.sh
# Checks this machine's packages, the installed libraries and the examples of docs/install.md.
source "$(dirname "$0")/common.sh"
install_packages clang g++ git
extract_examples install.md
unpack_packages host
pith=$work/host/deb/usr/bin/pith

# Installed as the page says, and then moved.
(cd "$root" && HOME=$work/home bash -e "$work/install.sh" >/dev/null)
prefix=$work/moved
mv home/.local "$prefix"
export CMAKE_PREFIX_PATH=$prefix CMAKE_GENERATOR=Ninja PKG_CONFIG_PATH=$prefix/lib/pkgconfig

"$pith" train "$data" -o reference.safetensors --epochs 1 --json --quiet >reference.json

# The command trains train.c's epoch to the same loss as pith does.
trains() {
    local output
    output=$("$@" "$data")
    agree "${output#loss }" "$(jq .loss reference.json)"
}

# consume FOLDER [CMAKE OPTIONS]: builds train.c with the folder's CMakeLists.txt, and runs it.
consume() {
    cp train.c "$1"
    cmake -S "$1" -B "$1/build" -DCMAKE_BUILD_TYPE=Release "${@:2}"
    cmake --build "$1/build"
    trains "$1/build/train"
}

needed_by() { patchelf --print-needed "$1"; }

the_deb_is_installable() {
    apt-get install --simulate ./host/pith.deb
    test -s host/deb/usr/share/man/man1/pith.1.gz
    test -s host/deb/usr/share/bash-completion/completions/pith
}

the_tarball_and_a_moved_prefix_run() {
    ldd host/tar/bin/pith | grep "libsleef.* => $work/host/tar/"
    agree "$(train_briefly host/tar/bin/pith tar.safetensors)" \
        "$(train_briefly "$prefix/bin/pith" moved.safetensors)"
}

find_package_links_the_shared_form() {
    consume find_package
    needed_by find_package/build/train | grep libpith.so.0
}

find_package_links_the_static_form() {
    mkdir static
    sed 's/pith::io/pith::io_static/' find_package/CMakeLists.txt >static/CMakeLists.txt
    consume static
    [[ $(needed_by static/build/train) != *libpith* ]]
}

pkg_config_links_both_forms() {
    bash -e pkg-config.sh
    trains env LD_LIBRARY_PATH="$prefix/lib" ./train
    # shellcheck disable=SC2046
    cc train.c -o train $(pkg-config --static --cflags --libs pith_io |
        sed -E 's/-l(pith\w*)/-l:lib\1.a/g')
    trains ./train
}

fetch_content_builds_only_the_libraries_with_clang() {
    git init --quiet --bare origin.git
    git -C origin.git fetch --quiet --update-shallow "$root" HEAD:refs/heads/main
    git -C origin.git symbolic-ref HEAD refs/heads/main
    consume fetch -DPITH_URL="file://$work/origin.git" -DCMAKE_C_COMPILER=clang -DPITH_WERROR=ON
    [[ $(find fetch/build/_deps/pith-build -type f -executable) == "" ]]
    [[ ! -e fetch/build/_deps/pith-build/tests && ! -e fetch/build/_deps/pith-build/bench ]]
}

# build_core FOLDER [CMAKE OPTIONS]: also writes FOLDER/answers, by running optional_parts.c.
build_core() {
    cmake -S "$root" -B "$1" -DCMAKE_BUILD_TYPE=Debug -DPITH_WERROR=ON "${@:2}"
    cmake --build "$1"
    cc -I"$root/include" "$root/tests/packaging/optional_parts.c" -L"$1" -lpith -o "$1/parts"
    LD_LIBRARY_PATH=$1 "$1/parts" | tee "$1/answers"
    grep -x 'train: works' "$1/answers"
}

the_core_builds_alone() {
    mkdir only
    cp "$(pkg-config --variable=pcfiledir sleef)"/{sleef,jansson}.pc only
    PKG_CONFIG_LIBDIR=$work/only build_core core -DPITH_BUILD_IO=OFF -DPITH_BUILD_TESTS=OFF
    (($(grep -c ': works$' core/answers) == 6))
    cmake --install core --prefix core/installed
    [[ $(needed_by core/installed/lib/libpith.so |
        grep -vE '^(ld-|lib(sleef|jansson|m|c)\.so)') == "" ]]
}

# What the core may take from the C library when there is no system: memory, strings, mathematics.
freestanding='(aligned_|c|m|re)alloc|free|qsort|bsearch|abort|__assert_fail|__stack_chk_fail'
freestanding+='|mem\w+|str(n?(case)?cmp|n?len|r?chr|pbrk|str|c?spn|sep|verscmp|to\w+)|strn?dup|v?(sn|as)printf'
freestanding+='|__errno_location|__ctype_\w+|__cxa_finalize'

the_minimal_core_trains_without_a_system() {
    mkdir sleef_only
    cp "$(pkg-config --variable=pcfiledir sleef)/sleef.pc" sleef_only
    PKG_CONFIG_LIBDIR=$work/sleef_only build_core minimal -DPITH_OS=none -DPITH_JSON=OFF
    (($(grep -c PITH_JSON=ON minimal/answers) == 5))
    imports() { nm -D --format=just-symbols "$@" | sed 's/@.*//' | sort -u; }
    imports --defined-only "$(cc -print-file-name=libm.so.6)" >mathematics
    [[ $(imports --undefined-only minimal/libpith.so | grep -vxFf mathematics |
        grep -vxE "$freestanding|Sleef_\w+|_ITM_\w+|__gmon_start__") == "" ]]
    cc -I"$root/include" "$root/examples/static_arena.c" minimal/libpith.a -lsleef -lm -o arena
    ./arena | grep -E '^loss [2-5]\.. nats'
}

a_core_without_files_or_threads_saves_to_memory() {
    build_core memory -DPITH_FILES=OFF -DPITH_THREADS=OFF
    (($(grep -c ': works$' memory/answers) == 4 && $(grep -c PITH_FILES=ON memory/answers) == 2))
    [[ $(nm -Du memory/libpith.so | grep -E 'pthread_|open|mmap') == "" ]]
}

only_the_interface_is_exported() {
    symbols() { nm --defined-only --extern-only --format=just-symbols "$@" | sort -u; }
    # The name that each PITH_API declaration gives.
    cat "$prefix"/include/pith/*.h | tr '\n' ' ' |
        grep -oP '(?<!define )PITH_API [^;(]*?\Kpith_\w+(?=\()' | sort -u >declared
    symbols --dynamic "$prefix"/lib/libpith{,_analysis,_io}.so | diff - declared
    [[ $(symbols "$prefix"/lib/libpith{,_analysis,_io}.a | grep -v '^pith_') == "" ]]
}

each_header_compiles_alone_as_c_and_cpp() {
    local header compiler
    for header in "$root"/include/pith/*.h; do
        for compiler in {gcc,clang}" -xc -std=c11" {g++,clang++}" -xc++ -std=c++11"; do
            echo "#include <pith/${header##*/}>" |
                $compiler -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I"$prefix/include" -
        done
    done
    # shellcheck disable=SC2046
    g++ -xc++ train.c -o train++ $(pkg-config --cflags --libs pith_io)
}

the_stripped_core_is_under_550_kb() { (($(stat -Lc %s host/deb/usr/lib/libpith.so) < 550000)); }

# The cap is on address space, which is stricter than one on resident memory.
the_reference_job_fits_in_128_mib() {
    prlimit --as=$((128 << 20)) "$pith" train "$data" -o capped.safetensors --epochs 1 --quiet
    cmp capped.safetensors reference.safetensors
}

nehalem() { qemu-x86_64 -cpu Nehalem "$pith" "$@"; }

it_runs_without_avx() {
    [[ $(uname -m) == x86_64 ]] || return 0
    agree "$(train_briefly nehalem old.safetensors)" "$(train_briefly "$pith" new.safetensors)"
}

the_demo_runs_twice_from_any_folder() {
    local out=$root/build/demo/packaging\ check
    cp -r --no-preserve=mode "$data" "packaging check"
    for _ in 1 2; do
        rm -f "$out"/{samples.png,report.html}
        "$root/scripts/demo" "packaging check" --epochs 1 --limit 500
        [[ -s $out/samples.png && -s $out/report.html ]]
    done
    rm -r "$out"
}

run_checks the_deb_is_installable the_tarball_and_a_moved_prefix_run \
    find_package_links_the_shared_form find_package_links_the_static_form \
    pkg_config_links_both_forms fetch_content_builds_only_the_libraries_with_clang \
    the_core_builds_alone the_minimal_core_trains_without_a_system \
    a_core_without_files_or_threads_saves_to_memory \
    only_the_interface_is_exported each_header_compiles_alone_as_c_and_cpp \
    the_stripped_core_is_under_550_kb the_reference_job_fits_in_128_mib it_runs_without_avx \
    the_demo_runs_twice_from_any_folder
