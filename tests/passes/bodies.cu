struct S { int x; S() : x(1) { x++; } };
int f(S s) { return s.x; }
