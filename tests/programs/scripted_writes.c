// scripted_writes FILE: makes the calls that its input chooses, three bytes each, on the files a
// and b. Most are small reads, writes and seeks. At the end it prints a hash of their results.
#include "../cases/cases.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define PICK(list, n) list[(n) % (sizeof list / sizeof *list)]

static unsigned long hash;
static const char *mapped;

static long note(long result) {
  hash = hash * 31 + (result < 0 ? -errno : result);
  return result;
}

static void note_bytes(const char *bytes, long size) {
  for (long i = 0; i < size; i++) note(bytes[i] & 0xff);
}

static void rare_call(int fd, unsigned choice) {
  const int flags[] = {O_RDONLY, O_WRONLY, O_RDWR, O_RDWR | O_APPEND, O_RDWR | O_TRUNC};
  char text[16];
  struct stat status;
  switch (choice % 10) {
  case 0: note(close(fd)), note(open(choice & 16 ? "a" : "b", PICK(flags, choice / 32))); break;
  case 1: note(dup2(fd, 3 + choice / 16 % 3)); break;
  case 2: note(fstat(fd, &status) ?: status.st_size); break;
  case 3: note(stat("a", &status) ?: status.st_size); break;
  case 4: note_bytes(text, note(pread(fd, text, sizeof text, choice))); break;
  case 5: note(lseek(fd, choice & 16 ? 65500 : 1L << 40, SEEK_SET) > 0), lseek(fd, 0, 0); break;
  case 6: note(lseek(fd, 65500, SEEK_SET)); break;
  case 7: note(write(fd, (void *)8, 4)), note(read(fd, (void *)8, 4)); break;
  case 8: mapped = choice < 64 ? mmap(NULL, 4096, PROT_READ, MAP_SHARED, 6, 0) : mapped; break;
  case 9: *(volatile char *)(choice < 32 ? (char *)0x100000 : text) = 1; break; // ends the runner
  }
}

static void call(const unsigned char *step, const unsigned char *script) {
  const int fds[] = {3, 3, 3, 3, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4};
  int fd = step[1] == 255 ? 5 : PICK(fds, step[1]);
  char buffer[256];
  switch (step[0] % 32 ? step[0] % 3 : 3) {
  case 0: note_bytes(buffer, note(read(fd, buffer, step[2] % 40))); break;
  case 1: note(write(fd, script + step[1], step[2] % 40)); break;
  case 2: note(lseek(fd, (signed char)step[2] / 2, step[1] / 16 % 3)); break;
  case 3: rare_call(fd, step[2]); break;
  }
  if (mapped) note_bytes(mapped, 64);
}

int main(int argc, char **argv) {
  static unsigned char script[600];
  int input = open(argv[argc - 1], O_RDONLY);
  long size = read(input, script, sizeof script);
  close(input);
  CHECK(open("a", O_RDWR | O_CREAT | O_TRUNC, 0600) == 3);
  CHECK(open("b", (script[0] & 1 ? O_WRONLY : O_RDWR) | O_CREAT | O_TRUNC, 0600) == 4);
  CHECK(open("a", O_RDWR) == 5 && open("kept", O_RDWR | O_CREAT, 0600) == 6);
  CHECK(write(3, script, 100) == 100 && write(4, script, 50) == 50);
  CHECK(write(6, script, 64) == 64);
  if (script[0] & 2) CHECK(dup2(6, 4) == 4);
  for (long at = 0; at + 3 <= size; at += 3) call(script + at, script);
  printf("%lx\n", hash);
  return 0;
}
