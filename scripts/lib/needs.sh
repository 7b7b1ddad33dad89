# Sourced by the scripts. Each need_* function installs what is missing, and says so: with apt where
# we may, else from conda-forge into a cache, which this file puts on PATH.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/ptxbisect
TOOLKITS=${TOOLKITS:-$HOME/.cache/cuda-toolkits}
USUAL_TOOLKIT=13.0.88
TEST_TOOLKITS=(12.0.76 12.1.105 12.6.85 12.8.93 13.0.88 13.2.51)
# conda-forge lacks these. The newest published release is installed beside them.
WHEEL_TOOLKITS=(13.3.73)
BUILD_PACKAGES=(g++ ninja-build pkg-config python3 libglib2.0-dev libjansson-dev libelf-dev libdw-dev
    libclang-19-dev)

source "$ROOT/scripts/lib/conda.sh"
mkdir -p "$CACHE/bin"
export TOOLKITS PATH=$CACHE/venv/bin:$CACHE/bin:$CACHE/env/bin:$PATH:$TOOLKITS/$USUAL_TOOLKIT/bin

say() {
    echo "setup: $*" >&2
}

die() {
    say "$@"
    exit 3
}

project_version() {
    sed -n 's/^#define PTXBISECT_VERSION "\(.*\)"/\1/p' "$ROOT/src/commands/command.h"
}

names_in() {
    sed 's/#.*//' "$1" | xargs
}

# Prints the package's row of packages.txt, less the name. One without a row is a program's name.
row_of() {
    sed -n "s/^$1  *//p" "$ROOT/scripts/lib/packages.txt" | grep . || echo "$1 -"
}

is_present() {
    case $1 in
    pc:*) pkg-config --exists "${1#pc:}" ;;
    py:*) python3 -c "import ${1#py:}" ;;
    libclang)
        [[ -e $CACHE/env/lib/libclang.so ]] ||
            python3 -B -c 'import configure; assert configure.find_libclang("")'
        ;;
    old-g++) [[ $(g++ -dumpversion) =~ ^([6-9]|1[0-2])(\.|$) ]] || command -v g++-12 ;;
    *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

missing_among() {
    local package test
    for package; do
        read -r test _ < <(row_of "$package")
        (cd "$ROOT" && is_present "$test") ||
            [[ $test == "$package" && $(dpkg-query -Wf '${Status}' "$package" 2>&1) == *" installed" ]] ||
            echo "$package"
    done
}

# Fails where there is no apt, no right to use it, or no such package.
apt_install() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    command -v apt-get >/dev/null || return
    if ((EUID != 0)); then
        sudo -n true 2>/dev/null || return
        apt=(sudo -n "${apt[@]}")
    fi
    say "installing with apt: $*"
    "${apt[@]}" update >&2 || say "some package lists could not be updated"
    "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null && hash -r
}

conda_install_in_place_of() {
    local package names wanted=() subdir=linux-64
    [[ $(uname -m) == aarch64 ]] && subdir=linux-aarch64
    for package; do
        read -r _ names < <(row_of "$package")
        if [[ $names == - ]]; then
            say "conda-forge has no $package; what needs it is left out until you install it"
        else
            wanted+=(${names//SUBDIR/$subdir})
        fi
    done
    ((${#wanted[@]})) || return 0
    mapfile -t wanted < <(printf '%s\n' "${wanted[@]}" | sort -u)
    say "installing from conda-forge into $CACHE/env: ${wanted[*]}"
    conda_install "$CACHE/env" "${wanted[@]}"
}

# need_packages DEBIAN_NAME...
need_packages() {
    local missing
    mapfile -t missing < <(missing_among "$@")
    ((${#missing[@]} == 0)) || apt_install "${missing[@]}" || conda_install_in_place_of "${missing[@]}"
}

# need_python_packages REQUIREMENTS_FILE...
need_python_packages() {
    local file installed
    if ! "$CACHE/venv/bin/python" -c 'import pip' 2>/dev/null; then
        rm -rf "$CACHE/venv"
        need_packages python3-venv
        python3 -m venv "$CACHE/venv"
        hash -r
    fi
    for file; do
        installed=$CACHE/venv/installed-$(cksum <"$file" | cut -d ' ' -f 1)
        [[ -e $installed ]] && continue
        say "installing with pip into $CACHE/venv: $(names_in "$file")"
        python3 -m pip install --quiet --disable-pip-version-check -r "$file" >&2
        touch "$installed"
    done
}

# The compiler and the libraries come from one place: conda-forge's do not link with the system's.
need_build_tools() {
    local missing
    mapfile -t missing < <(missing_among "${BUILD_PACKAGES[@]}")
    ((${#missing[@]} == 0)) || apt_install "${missing[@]}" ||
        conda_install_in_place_of "${BUILD_PACKAGES[@]}"
}

# configure OPTION...: configure.py, told of the cache if that is where the libraries are.
configure() {
    local from_cache=()
    [[ -e $CACHE/env/lib/libclang.so ]] && from_cache=(--cc "$CACHE/env/bin/gcc" --llvm "$CACHE/env")
    python3 "$ROOT/configure.py" "${from_cache[@]}" "$@"
}

# CUDA 12.0, which the tests use, refuses a host compiler after gcc 12.
need_old_host_compiler() {
    local name
    need_packages g++-12
    for name in gcc g++; do
        if [[ $("$name" -dumpversion) =~ ^(1[3-9]|[2-9][0-9]) ]]; then
            mkdir -p "$CACHE/old-gcc"
            ln -sf "$(command -v "$name-12")" "$CACHE/old-gcc/$name"
        fi
    done
    PATH=$CACHE/old-gcc:$PATH
}

# The toolkits that the corpus and the tests name, and the libraries that cases include.
need_corpus_tools() {
    local name
    need_old_host_compiler
    for name in "${TEST_TOOLKITS[@]}"; do
        need_toolkit "$name"
    done
    for name in $(sed -n 's/.*"library": *"\([^"]*\)".*/\1/p' "$ROOT"/corpus/*/case.json); do
        [[ -d $TOOLKITS/${name/=/-}/include ]] && continue
        say "installing $name from conda-forge into $TOOLKITS/${name/=/-}"
        conda_install "$TOOLKITS/${name/=/-}" --no-deps "$name"
    done
}

need_wheel_toolkits() {
    local name
    for name in "${WHEEL_TOOLKITS[@]}" newest; do
        python3 "$ROOT/scripts/lib/wheel_toolkit.py" "$TOOLKITS" "$name" >/dev/null ||
            die "could not install CUDA ($name) from NVIDIA's wheels"
    done
}

need_test_tools() {
    need_build_tools
    need_packages $(names_in "$ROOT/tests/packages.txt")
    need_python_packages "$ROOT/tests/requirements.txt"
    need_micromamba
    need_corpus_tools
    need_wheel_toolkits
}
