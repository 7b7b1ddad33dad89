# For rattler-build; packaging/conda runs it. No toolkit is required: ptxbisect uses the user's own.
context:
  llvm: "19"

package:
  name: ptxbisect
  version: ${{ env.get("PTXBISECT_VERSION") }}

source:
  path: ..

build:
  script:
    - python3 configure.py --cc "$CC" --cflags "$CFLAGS $LDFLAGS -s" --llvm "$PREFIX" --prefix "$PREFIX"
    - ninja install

requirements:
  build:
    - gcc_${{ target_platform }}
    - gxx_${{ target_platform }} # for the demangler in its runtime
    - sysroot_${{ target_platform }} 2.28.*
    - binutils
    - ninja
    - pkg-config
    - python
  host:
    - clangdev ${{ llvm }}.*
    - glib
    - jansson
    - elfutils
    # The pkg-config files of the two above ask for these.
    - bzip2
    - expat
    - liblzma-devel
    - zlib
    - zstd
  run:
    - libclang13 ${{ llvm }}.*
    - clang-${{ llvm }} # libclang's own headers
    - diffutils
    - tar
  ignore_run_exports:
    from_package: [bzip2, expat, liblzma-devel, zlib, zstd]

tests:
  - script:
      - ptxbisect --version

about:
  summary: Reduces a failing nvcc or ptxas compile to a small verified reproducer
  license: MIT
  license_file: LICENSE
