# What the packaging checks share. They work outside the checkout, in `work`, on real `data`.
# shellcheck shell=bash disable=SC2034
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

[[ -n ${PITH_MNIST_DIR:-} ]] || install_packages dataset-fashion-mnist
install_packages jq qemu-user
data=$(realpath "${PITH_MNIST_DIR:-/usr/share/datasets/fashion-mnist}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Writes out each block that a page of docs/ marks with <!-- example: FILE -->.
extract_examples() {
    local file
    sed -n 's/^<!-- example: \(.*\) -->$/\1/p' "$root/docs/$1" | while read -r file; do
        mkdir -p "$(dirname "$file")"
        sed -n "\\|^<!-- example: $file -->|,/^\`\`\`\$/p" "$root/docs/$1" | sed '1,2d;$d' >"$file"
    done
}

# Builds the packages of $1, and unpacks them into $1/deb and $1/tar.
unpack_packages() {
    local made
    made=$("$root/scripts/package" "$1")
    mkdir -p "$1/tar"
    cp "$(head -n 1 <<<"$made")" "$1/pith.deb"
    dpkg-deb --extract "$1/pith.deb" "$1/deb"
    tar -xzf "$(tail -n 1 <<<"$made")" -C "$1/tar" --strip-components=1
}

# agree A B: the two losses differ by rounding at most.
agree() {
    echo "loss $1 against $2"
    jq -en "($1 - $2 | fabs) < 1e-4 * $2" >/dev/null
}

# train_briefly PITH MODEL [FLAGS]: prints the loss of the last epoch, by default the first.
# Holding out a few rows keeps the anomaly threshold from being set, slowly, on all of them.
train_briefly() {
    "$1" train "$data"/t10k-images* --labels "$data"/t10k-labels* -o "$2" --limit 100 \
        --validation 0.03 --batch-size 70 --epochs 1 --json --quiet "${@:3}" | jq -es last.loss
}

# Runs each named function in a shell of its own, and shows its commands and output if it fails.
run_checks() {
    local check passed=0 failed=0
    set +e
    for check; do
        SECONDS=0
        (
            set -ex
            "$check"
        ) >"$check.log" 2>&1
        # shellcheck disable=SC2181 # as a condition, the shell above would ignore its errors
        if (($? == 0)); then
            echo "ok      $check ($SECONDS s)"
            passed=$((passed + 1))
        else
            tail -n 40 "$check.log"
            echo "FAILED  $check"
            failed=$((failed + 1))
        fi
    done
    echo "$passed passed, $failed failed"
    ((failed == 0))
}
