#!/usr/bin/env bash
# Fails if a file outside src/os/posix/ includes a header that is not ISO C's or a library's.
source "$(dirname "$0")/../../scripts/common.sh"
cd "$root"

# ISO C's signal.h, time.h, locale.h and threads.h stand for system calls, so they are not here.
allowed=(assert ctype errno fenv float inttypes limits math setjmp stdalign stdarg stdatomic stdbool
    stddef stdint stdio stdlib string
    'pith/\w+' immintrin arm_neon sanitizer/asan_interface
    sleef Random123/philox xxhash jansson zlib png jpeglib jerror unzip 'libexif/.*'
    strings) # for strcasecmp, which every C library has
# Parts of the C library that make no system call, but that a microcontroller's may lack.
beyond_the_core=(fnmatch getopt iconv search)

# others FOLDERS: prints the includes there that are not allowed.
others() {
    grep -rnE '^\s*#\s*include\s*(<|"os/posix/)' "$@" |
        grep -vE "<($(IFS='|' && echo "${allowed[*]}"))\.h>" || true
}

found=$(others include arch src/os/none src/os/*.h
    others src --exclude-dir={os,io,report,cli}
    allowed+=("${beyond_the_core[@]}")
    others src/{io,report,cli})
[[ -z $found ]] || fail $'these belong behind src/os/:\n'"$found"
