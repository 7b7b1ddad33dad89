#define TWICE(x) ((x) + (x))
#ifdef FAST
int f(int a) { return a; }
#else
int f(int a) { return TWICE(a + 1); }
#endif
