"""A patch counts only if the kernels still do what they did, in a build that works."""

import pytest
from support import driver, nvcc, run, write

SOURCE = """__device__ void elsewhere();
__device__ void put(int *to, int value) { *to = value; }
static __global__ void kernel(int *p, int n)
{
    int row[64];
    for (int i = 0; i < n; i++) row[i] = p[i];
    put(p, row[*p]);
    atomicAdd(p + 1, row[p[2]]);
    __syncthreads();
    elsewhere();
}
void launch() { kernel<<<1, 1>>>(0, 0); }
"""


def ptx_of(text, folder):
    source = write(folder / "kernel.cu", text)
    run(nvcc(), "-ptx", "-rdc=true", source, "-o", folder / "kernel.ptx", expect=0)
    return folder / "kernel.ptx"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return ptx_of(SOURCE, tmp_path_factory.mktemp("original"))


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("void put", "__noinline__ void put", 0),
        ("    for", "#pragma unroll 1\nfor", 0),
        ("put(p, row[*p]);", "int copy = *p; put(&copy, row[*p]);", 1),
        ("atomicAdd(p + 1, row[p[2]]);", "", 1),
        ("    elsewhere();", "", 1),
    ],
)
def test_a_lost_effect_is_told_from_another_shape(old, new, status, original, tmp_path):
    driver("rewrite_effects", original, ptx_of(SOURCE.replace(old, new), tmp_path), expect=status)
