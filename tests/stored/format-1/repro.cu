// nvcc -arch=sm_90 -cubin repro.cu
__device__ unsigned floored(unsigned zelda_level, unsigned lowest) {
  unsigned highest;
  asm("max.bf16x2 %0,%1,%2;" : "=r"(highest) : "r"(zelda_level), "r"(lowest));
  return highest;
}
__global__ void zelda_kernel(unsigned level, bool *is_one) {
  *is_one = (unsigned short)floored(level, 0x3f803f80) == 0x3f80;
}
