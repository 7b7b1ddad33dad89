#!/bin/sh
# Compiles the reproducer in a temporary folder, and says whether it still fails.
# Exit code: 0 it still fails, 1 it no longer fails that way, 3 it could not be tried.
# To choose the compiler, give its path or its toolkit: ./repro.sh /usr/local/cuda-12.6

