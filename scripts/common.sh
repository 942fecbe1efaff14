# What the project's scripts share. Sourcing it sets `root` and makes errors fatal.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

# Debian's and Ubuntu's names for what a build needs.
build_tools=(gcc libc6-dev cmake ninja-build pkg-config)
libraries=(libsleef-dev librandom123-dev libxxhash-dev libjansson-dev
    zlib1g-dev libpng-dev libjpeg-dev libexif-dev libminizip-dev)

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# Prints the comment that opens the running script, and exits with status $1.
usage() {
    sed -n '2,/^[^#]/{/^# shellcheck/d;s/^# \?//p}' "$0"
    exit "$1"
}

# Installs those of the named packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu; going on as if it had: $*" >&2
        return
    fi
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed \
            >/dev/null || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if (($(id -u))); then
        command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing ${missing[*]}" >&2
    # One stale third-party source fails the update, yet seldom the installation.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}" >&2
}

# build PRESET [CMAKE OPTIONS]
build() {
    (cd "$root" && cmake --preset "$@" >/dev/null && cmake --build --preset "$1" >&2)
}

# Sets Debian's `architecture`, the compiler's `triplet` and the `sysroot` of a board's preset.
choose_board() {
    case $1 in
    pi64) architecture=arm64 triplet=aarch64-linux-gnu ;;
    pi32) architecture=armhf triplet=arm-linux-gnueabihf ;;
    *) usage 2 ;;
    esac
    sysroot=$root/build-sysroots/$1
}

case ${1:-} in -h | --help) usage 0 ;; esac
