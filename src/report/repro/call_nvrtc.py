"""LIBRARY [OPTION...] FILE: compiles the file with NVRTC, and prints the log."""

import ctypes
import os
import sys

library, *options, name = map(os.fsencode, sys.argv[1:])
nvrtc, program, size = ctypes.CDLL(os.fsdecode(library)), ctypes.c_void_p(), ctypes.c_size_t()
with open(name, "rb") as source:
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.read(), name, 0, None, None)
array = (ctypes.c_char_p * len(options))(*options)
status = nvrtc.nvrtcCompileProgram(program, len(options), array)
nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
log = ctypes.create_string_buffer(size.value + 1)
nvrtc.nvrtcGetProgramLog(program, log)
sys.stdout.buffer.write(log.value)
sys.exit(status)
