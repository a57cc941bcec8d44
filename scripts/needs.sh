# shellcheck shell=bash
# Sourced by the other scripts: collects the Debian packages that are missing, and installs them.

missing=()

# need COMMAND PACKAGE...
need() {
    command -v "$1" >/dev/null || missing+=("${@:2}")
}

# need_file PATH PACKAGE...
need_file() {
    [ -e "$1" ] || missing+=("${@:2}")
}

has_libclang() {
    local folder
    [ -z "${LIBCLANG_PATH:-}" ] || return 0
    for folder in /usr/lib /usr/lib64 /usr/local/lib /usr/lib/*-linux-gnu /usr/lib/llvm*/lib \
        "${CONDA_PREFIX:-/usr}/lib" /Library/Developer/CommandLineTools/usr/lib; do
        compgen -G "$folder/libclang.so*" >/dev/null && return 0
        compgen -G "$folder/libclang-[0-9]*.so*" >/dev/null && return 0
        [ -e "$folder/libclang.dylib" ] && return 0
    done
    return 1
}

# What the generator needs to build and run.
need_generator() {
    if ! command -v cargo >/dev/null; then
        echo "error: cargo is missing; install Rust 1.89 or later with rustup" >&2
        exit 2
    fi
    need cc gcc libc6-dev
    has_libclang || missing+=(libclang1)
    command -v pip >/dev/null || python3 -m pip --version >/dev/null 2>&1 || missing+=(python3-pip)
}

install_missing() {
    ((${#missing[@]})) || return 0
    if ! command -v apt-get >/dev/null; then
        echo "error: install your system's equivalents of these Debian packages: ${missing[*]}" >&2
        exit 2
    fi
    echo "Installing with apt-get: ${missing[*]}" >&2
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update >&2
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
    missing=()
}
