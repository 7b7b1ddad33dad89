__global__ void k(int *p, int a, int b) {
  asm("add.s32 %0, %1, %2;\n\t" "neg.s32 %0, %0;" : "=r"(*p) : "r"(a), "r"(b) : "memory");
}
