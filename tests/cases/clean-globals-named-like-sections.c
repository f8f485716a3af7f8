// Variables whose names, added to those of their sections, would make .data.rel.ro and its kin.
// expect: clean
// flags: -fPIC
#include <stdio.h>
int (*ro[2])(const char *) = {puts};
const char cst8[3] = "ab";
int main(int argc, char **argv) {
  ro[argc] = 0;
  return cst8[argc] != 'b' || argc * 1.25 > 2.5;
}
