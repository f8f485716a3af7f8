// The program's handler makes a page accessible and resumes; it sees the true address.
// expect: clean
#include "cases.h"
#include <signal.h>
#include <sys/mman.h>

static char *page;
static void *volatile fault;
static void handler(int number, siginfo_t *info, void *context) {
  fault = info->si_addr;
  mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

int main(void) {
  page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO}, NULL);
  ((volatile char *)page)[104] = 5;
  CHECK((size_t)((char *)fault - page) / 8 == 13 && page[104] == 5); // to the word
  return 0;
}
