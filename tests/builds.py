"""Small failing sources, and what ptxbisect makes of a build's commands."""

import json

from support import driver

# ptxas dies of a segmentation fault on these two, in every toolkit.
CRASHING_CUDA = """\
__global__ void k(unsigned long long s, int x)
{
    asm volatile("sured.b.xor.1d.b32.trap [%0, {%1}], %1;" ::"l"(s), "r"(x));
}
"""
CRASHING_PTX = """\
.version 7.8
.target sm_80
.entry k()
{
  .reg .b32 r;
  movmatrix.sync.aligned.m8n8.trans.b16 _, r;
}
"""
GOOD_PTX = ".version 7.8\n.target sm_80\n.entry k() { ret; }\n"
REJECTED_PTX = ".version 7.8\n.target sm_80\n.entry k() { nonsense; }\n"


def commands_taken(*arguments, **options):
    return json.loads(driver("intake", *arguments, **options).stdout)


def refusal_of(*arguments, expect=2, **options):
    """The last line: notes may come before it."""
    return driver("intake", *arguments, expect=expect, **options).stderr.splitlines()[-1]
