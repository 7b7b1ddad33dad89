# Installing from conda-forge, which needs no root. Sourced by needs.sh.

# Debian's own Python, pip and certificates, unpacked into $1: apt can download without root.
# $1/python then runs it.
unpack_debian_python() {
    local apt=(apt-get -qq -o "Dir::State::lists=$1/lists" -o "Dir::Cache=$1" -o Debug::NoLocking=1)
    local package
    mkdir -p "$1/lists/partial" "$1/archives/partial"
    "${apt[@]}" update >&2 &&
        "${apt[@]}" install -y --download-only --reinstall --no-install-recommends \
            python3-minimal python3-pip ca-certificates >&2 || return
    for package in "$1"/archives/*.deb; do
        dpkg-deb -x "$package" "$1"
    done
    cat "$1"/usr/share/ca-certificates/*/*.crt >"$1/certificates.pem"
    cat >"$1/python" <<END
#!/bin/sh
here=\$(dirname "\$0")
export LD_LIBRARY_PATH="\$here/usr/lib/$(uname -m)-linux-gnu:\$here/lib/$(uname -m)-linux-gnu"
export PYTHONPATH="\$here/usr/lib/python3/dist-packages:\${PYTHONPATH:-}"
export SSL_CERT_FILE="\${SSL_CERT_FILE:-\$here/certificates.pem}"
export PIP_CERT="\${PIP_CERT:-\$SSL_CERT_FILE}"
exec "\$here/usr/bin/python3" "\$@"
END
    chmod +x "$1/python"
}

# Installs micromamba into $1 with py-rattler, the conda project's own library on PyPI.
micromamba_by_pip() {
    local python=python3 work=$CACHE/bootstrap
    rm -rf "$work"
    if ! is_present py:pip && command -v apt-get >/dev/null; then
        apt_install python3-pip ca-certificates ||
            { unpack_debian_python "$work" && python=$work/python; } || return
    fi
    "$python" -m pip install --quiet --only-binary :all: --target "$work/site" py-rattler &&
        PYTHONPATH=$work/site "$python" "$ROOT/scripts/lib/get_micromamba.py" "$1" &&
        rm -rf "$work"
}

install_micromamba() {
    local manager prefix=$CACHE/micromamba
    say "installing micromamba from conda-forge into $prefix"
    if manager=$(command -v mamba conda | head -n 1) && [[ $manager ]]; then
        "$manager" create -yq -p "$prefix" --override-channels -c conda-forge micromamba >&2
    else
        micromamba_by_pip "$prefix"
    fi || die "could not get micromamba; install it, conda, or Python 3 with pip, and try again"
    ln -sf "$prefix/bin/micromamba" "$CACHE/bin/"
}

need_micromamba() {
    local ours=$CACHE/micromamba/ssl/cacert.pem
    command -v micromamba >/dev/null || install_micromamba
    # A bare system has no certificates, so some are installed with micromamba.
    if [[ -e $ours && ! -e /etc/ssl/certs/ca-certificates.crt && ! -d /etc/pki ]]; then
        export MAMBA_SSL_VERIFY=${MAMBA_SSL_VERIFY:-${SSL_CERT_FILE:-$ours}}
    fi
}

# conda_install PREFIX PACKAGE...
conda_install() {
    local verb=create log
    need_micromamba
    [[ -d $1/conda-meta ]] && verb=install
    # With --quiet, micromamba fails without a word.
    log=$(micromamba "$verb" -y -p "$1" --override-channels -c conda-forge "${@:2}" 2>&1) ||
        die "micromamba could not install ${*:2}:"$'\n'"$(tail -n 15 <<<"$log")"
    hash -r
}

# need_toolkit VERSION: puts it where the tests look for it, unless it is the one in PATH.
need_toolkit() {
    [[ -x $TOOLKITS/$1/bin/nvcc || $(nvcc --version 2>/dev/null) == *"V$1"* ]] && return
    say "installing CUDA $1 from conda-forge into $TOOLKITS/$1"
    conda_install "$TOOLKITS/$1" "cuda-nvcc-impl=$1" "cuda-version=${1%.*}" cuda-cudart-dev cuda-cccl
}
