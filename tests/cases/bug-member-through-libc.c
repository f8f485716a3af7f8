// Calls of libc that run from an array member into the next, in either direction.
// expect: intra-object-overflow
// variants: 12
// asan: fails
#include "cases.h"
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
struct record {
  char before[16], name[8], after[16];
  wchar_t wide[4];
  int cells[2][3];
  long last[4];
};
int main(int argc, char **argv) {
  struct record *r = (struct record *)hide(calloc(1, sizeof *r));
  const char *text = hide("twelve bytes");
  size_t size = strlen(text);
  memset(r->name, 'x', 8), memset(r->after, 'x', 4);
  switch (argc) {
  case 1: memcpy(r->name, text, size); break;                                            // BUG
  case 2: memcpy(r->name, hide(calloc(1, 64)), sizeof r->name + sizeof r->after); break; // BUG
  case 3: memset(r->name - size, 0, 2); break;                                           // BUG
  case 4: sprintf(r->name, "%d", 99999999 + argc); break;                                // BUG
  case 5: r->name[3] = 0, strcat(r->name, text + 7); break;                              // BUG
  case 6: return strlen(r->name);                                                        // BUG
  case 7: return read(open("/dev/zero", O_RDONLY), r->name + 2, size - 5);               // BUG
  case 8: return fread(r->name, 3, size / 4, fopen("/dev/zero", "r"));                   // BUG
  case 9: wcscpy(r->wide, (const wchar_t *)hide((void *)L"four")); break;                // BUG
  case 10: r->cells[1][size - 9] = 1; break;                                             // BUG
  case 11: r->last[11 - size] = 1; break;                                                // BUG
  case 12: fgets(r->name, size, fmemopen((void *)text, size, "r")); break;               // BUG
  }
  hide(r);
}
