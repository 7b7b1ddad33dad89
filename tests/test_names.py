"""Where --anonymize looks for the user's names and strings. A reduction seldom keeps these."""

import pytest
from support import driver, write

CUDA = [
    ('extern "C" int café = f("a\\nb\\x41", u8"é");', 'extern "C" int N = N("xxxx", u8"xx");'),
    ('auto s = R"q(se"cret)q"; /* why */ // who', 'auto N = R"q(xxxxxxx)q";    '),
    ("#define LIMIT secret\n#pragma unroll DEPTH", "#define N N\n#pragma unroll N"),
    (
        'asm("{.reg .pred done;\\n\\tagain: @done bra again; // why\\n}" : "=r"(v) :: "memory");',
        'asm("{.reg .pred N;\\n\\tN: @N bra N; \\n}" : "=r"(N) :: "memory");',
    ),
    (
        'asm("mov.u32 %0, %%tid.x;" : "=r"(v)); g("s");',
        'asm("mov.u32 %0, %%tid.x;" : "=r"(N)); N("x");',
    ),
    ("char a[] = {'k', 'e', 'y', 0};", "char N[] = {'x', 'x', 'x', 0};"),
    ("char a[] = {9, 0x6b, 101, 121, 115};", "char N[] = {9, 120, 120, 120, 120};"),
    ("Tile<64, 64, 32, 32> t;", "N<64, 64, 32, 32> N;"),
]
PTX = [
    ('.target sm_90a\n.file 1 "/home/a.cu"', '.target sm_90a\n.file 1 "xxxxxxxxxx"'),
    (".b8 $str[5] = {47, 104, 111, 109, 0};", ".b8 N[5] = {120, 120, 120, 120, 0};"),
    (".reg .b32 %sum<2>; add.s32 %sum1, %r1, v.x;", ".reg .b32 %N_<2>; add.s32 %N_1, %r1, N.x;"),
    ('.pragma "nounroll"; ret;', '.pragma "nounroll"; ret;'),
]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [("a.cu", *pair) for pair in CUDA] + [("a.ptx", *pair) for pair in PTX],
)
def test_only_what_may_be_the_users_is_replaced(name, before, after):
    assert driver("rewrite_names", write(name, before)).stdout == after
