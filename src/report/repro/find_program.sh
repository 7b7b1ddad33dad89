
# With kind=test, the reporter's own test script stands in for the compiler.
compiler=${1:-$tool}
[ $# -eq 0 ] && [ -x "$usual" ] && compiler=$usual
[ $# -gt 0 ] && [ -d "$1" ] && compiler=$1/bin/$tool
found=$(command -v "$compiler") || { echo "$0: no $compiler" >&2; exit 3; }
case $found in /*) compiler=$found ;; *) compiler=$PWD/$found ;; esac
[ "$kind" = test ] || "$compiler" --version | grep release
