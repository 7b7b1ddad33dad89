void f() {
  BEGIN_SECTION
  x = 1
      + 2;
}
