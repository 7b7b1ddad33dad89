#!/bin/sh
# Compiles the reproducer in a temporary folder, and says whether it still fails.
# Exit code: 0 it still fails, 1 it no longer fails that way, 3 it could not be tried.
# To choose the compiler, give its path or its toolkit: ./repro.sh /usr/local/cuda-12.6

reported='ptxas 13.2.51 fails for sm_90: (C7907) Internal compiler error.'
folder=.
tries=1
tool=nvcc
usual=/opt/cuda-13.2.51/bin/nvcc
message='(C7907) Internal compiler error.'

fails_the_same() { [ $status -ne 0 ] && LC_ALL=C grep -aqF -e "$message" .log; }
compile() { "$compiler" -arch=sm_90 -cubin repro.cu; }
copy_files() { cp -- repro.cu "$1"/repro.cu; }

compiler=${1:-$tool}
[ $# -eq 0 ] && [ -x "$usual" ] && compiler=$usual
[ $# -gt 0 ] && [ -d "$1" ] && compiler=$1/bin/$tool
found=$(command -v "$compiler") || { echo "$0: no $compiler" >&2; exit 3; }
case $found in /*) compiler=$found ;; *) compiler=$PWD/$found ;; esac
"$compiler" --version | grep release

work=$(mktemp -d) || exit 3
trap 'rm -rf "$work"' EXIT
trap 'exit 3' HUP INT TERM
unset NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS CDPATH
cd -- "$(dirname -- "$0")/$folder" && copy_files "$work" && cd "$work" || exit 3

while [ $((tries -= 1)) -ge 0 ]; do
    (export LC_ALL=C TMPDIR="$work"; ulimit -c 0; compile; exit) >.log 2>&1
    status=$?
    fails_the_same && break
done
cat .log
if fails_the_same; then
    printf 'still fails; reported as: %s\n' "$reported"
    exit 0
elif [ $status -eq 0 ]; then
    echo 'no longer fails: it compiles'
else
    echo "no longer fails that way: exit status $status"
fi
exit 1
