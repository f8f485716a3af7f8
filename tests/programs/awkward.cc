// A correct program with all that makes code hard to move. It prints what each part computes.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <execinfo.h>
#include <pthread.h>
#include <stdexcept>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>

#define APART __attribute__((noipa))

asm(R"(
  .macro function name
  .p2align 4
  .type \name, @function
\name: .cfi_startproc
  .endm
  .text

  function data_jumped_over
  jmp 2f
1: .byte 0xe8, 0x74, 0x05, 0xc3, 0xff, 0xff, 0x90, 0x0f
2: lea 1b(%rip), %rax
  test %edi, %edi
  js 3f
  movzbl (%rax,%rdi), %eax
3: ret
  .cfi_endproc

  function data_after_call
  test %edi, %edi
  js 1f
  lea 2f(%rip), %rax
  movzbl (%rax,%rdi), %eax
  ret
1: call abort@PLT
2: .byte 0x85, 0xc0, 0x74, 0x03, 0x90, 0x90, 0x90, 0xc3
  .cfi_endproc

  function data_by_return_address
  call 1f
  .byte 0x85, 0xc0, 0x74, 0x03, 0x90, 0x90, 0x90, 0x90
1: pop %rax
  movzbl (%rax,%rdi), %eax
  ret
  .cfi_endproc

  function reads_itself
1: test %edi, %edi
  je 2f
  nop
2: mov 1b(%rip), %eax
  ret
  .cfi_endproc

  function strides
  lea 1f(%rip), %rdx
  lea (%rdx,%rdi,2), %rdx
  xor %eax, %eax
  test %edi, %edi
  je 1f
  jmp *%rdx
1: .rept 8
  inc %eax
  .endr
  cmp $4, %eax
  jb 2f
  neg %eax
2: ret
  .cfi_endproc

  function table_in_code
  lea 1f(%rip), %rdx
  and $1, %edi
  movslq (%rdx,%rdi,4), %rax
  add %rdx, %rax
  jmp *%rax
1: .long 2f - 1b, 3f - 1b
2: mov $20, %eax
  ret
3: mov $30, %eax
  ret
  .cfi_endproc

  function past_a_prefix
  movl $0, -4(%rsp)
  test $1, %edi
  je 1f
  .byte 0xf0
1: incl -4(%rsp)
  mov -4(%rsp), %eax
  ret
  .cfi_endproc

  function flags_live_on
  mov %edi, -128(%rsp)
  mov %edi, -8(%rsp)
  cmp $4, %edi
  je 1f
  jl 2f
1: setg %al
  movzbl %al, %eax
  jne 3f
2: mov $7, %eax
3: jle 4f
  add -128(%rsp), %eax
4: add -8(%rsp), %eax
  ret
  .cfi_endproc

  function answers_in_flags
  cmp $3, %edi
  je 1f
  nop
1: ret
  .cfi_endproc

  function asks_in_flags
  call answers_in_flags
  setg %al
  movzbl %al, %eax
  ret
  .cfi_endproc

  function short_loop
  mov %edi, %ecx
  xor %eax, %eax
  jrcxz 2f
1: add %ecx, %eax
  loop 1b
2: ret
  .cfi_endproc

  function falls_through
  add $2, %edi
  .cfi_endproc
  .cfi_startproc
  test %edi, %edi
  mov %edi, %eax
.Lshared_tail:
  je 1f
  inc %eax
1: ret
  .cfi_endproc

without_tables:
  lea 5(%rdi), %eax
  test %edi, %edi
  jmp .Lshared_tail

  function skips_traps
  mov %edi, %eax
  ud2
  inc %eax
  int3
  inc %eax
  xor %ecx, %ecx
  test %eax, %eax
  je 1f
  mov (%rcx), %ecx
  inc %eax
  xor %edx, %edx
  div %ecx
1: ret
  .cfi_endproc
)");

using Part = int(long);
extern "C" Part data_jumped_over, data_after_call, data_by_return_address, reads_itself, strides,
    table_in_code, past_a_prefix, flags_live_on, asks_in_flags, short_loop, falls_through,
    without_tables, skips_traps;

static volatile int sink;

APART int cases(long n) {
  int sum = 0;
  switch (n) {
  case 0: sum += sink + 1; [[fallthrough]];
  case 1: sum += getchar_unlocked(); [[fallthrough]];
  case 2: return sum;
  case 3: return 0;
  case 4: sum = rand_r(reinterpret_cast<unsigned *>(&sum)); [[fallthrough]];
  case 5: return sum * 3;
  case 6: return sink ^ 9;
  default: return -1;
  }
}

APART int labels(long n) {
  static void *const table[] = {&&first, &&second, &&third};
  int sum = 0;
  goto *table[n % 3];
first:
  sum += cases(n);
second:
  sum++;
third:
  return sum;
}

APART int label_differences(long n) {
  static const int table[] = {0, int((char *)&&second - (char *)&&first),
                              int((char *)&&third - (char *)&&first)};
  int sum = 0;
  if (n == 7) goto first;
  goto *((char *)&&first + table[n % 3]);
first:
  sum += cases(n);
second:
  sum++;
third:
  return sum;
}

struct Counted {
  ~Counted() { sink = sink + 1; }
};

APART void thrower(long n) {
  Counted counted;
  if (n % 3 == 0) throw std::runtime_error("message");
  if (n % 3 == 1) throw n;
}

APART int exceptions(long n) {
  sink = 0;
  try {
    Counted counted;
    thrower(n);
  } catch (const std::exception &error) {
    return sink + static_cast<int>(strlen(error.what()));
  } catch (long thrown) {
    return sink * static_cast<int>(thrown);
  }
  return -sink;
}

static jmp_buf back;
APART int jumps(long n) {
  if (int value = setjmp(back)) return value;
  longjmp(back, static_cast<int>(n));
}

APART int depth(long n) {
  void *frames[64];
  int result = n ? depth(n - 1) : backtrace(frames, 64);
  sink = result;
  return result;
}
APART int traces(long n) { return depth(n) - depth(0); }

static void handle(int number, void (*handler)(int, siginfo_t *, void *)) {
  struct sigaction action = {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART;
  sigaction(number, &action, nullptr);
}

// It checks that each fault lies where the function was linked.
APART int traps(long n) {
  for (int number : {SIGILL, SIGTRAP, SIGSEGV, SIGFPE})
    handle(number, [](int number, siginfo_t *, void *context) {
      greg_t &pc = static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP];
      sink = sink * 32 + static_cast<int>(pc - reinterpret_cast<greg_t>(skips_traps));
      if (number != SIGTRAP) pc += 2;
    });
  sink = 0;
  return skips_traps(n) + sink;
}

APART int mends_a_page(long n) {
  auto *page = static_cast<volatile char *>(
      mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  handle(SIGSEGV,
         [](int, siginfo_t *info, void *) { mprotect(info->si_addr, 1, PROT_READ | PROT_WRITE); });
  if (n > 2) *page = 5;
  return *page;
}

APART int throws_from_a_fault(long n) {
  for (int number : {SIGSEGV, SIGFPE})
    handle(number, [](int number, siginfo_t *, void *) { throw number; });
  static int *volatile nowhere;
  sink = 0;
  try {
    Counted counted;
    return n % 2 ? *nowhere : static_cast<int>(n) / sink;
  } catch (int number) {
    return number + sink;
  }
}

APART int interrupted(long n) {
  static volatile int alarms;
  handle(SIGALRM, [](int, siginfo_t *, void *) { alarms = alarms + 1 + labels(2); });
  itimerval often = {{0, 200}, {0, 200}}, never = {};
  int first = flags_live_on(n), wrong = 0;
  setitimer(ITIMER_REAL, &often, nullptr);
  for (alarms = 0; alarms < 20;) wrong += flags_live_on(n) != first;
  setitimer(ITIMER_REAL, &never, nullptr);
  return wrong;
}

APART int thread_exits(long n) {
  pthread_t thread;
  sink = static_cast<int>(n);
  pthread_create(
      &thread, nullptr,
      [](void *) -> void * {
        Counted counted;
        pthread_exit(nullptr);
      },
      nullptr);
  pthread_join(thread, nullptr);
  return sink;
}

int main() {
#define PART(name)                                                                                 \
  { #name, name }
  const struct {
    const char *name;
    Part *part;
  } parts[] = {PART(data_jumped_over),
               PART(data_after_call),
               PART(data_by_return_address),
               PART(reads_itself),
               PART(strides),
               PART(table_in_code),
               PART(past_a_prefix),
               PART(flags_live_on),
               PART(asks_in_flags),
               PART(short_loop),
               PART(falls_through),
               PART(without_tables),
               PART(cases),
               PART(labels),
               PART(label_differences),
               PART(exceptions),
               PART(jumps),
               PART(traces),
               PART(traps),
               PART(mends_a_page),
               PART(throws_from_a_fault),
               PART(interrupted),
               PART(thread_exits)};
  for (const auto &each : parts) {
    printf("%s:", each.name);
    for (long n = 0; n < 8; n++) printf(" %d", each.part(n));
    puts("");
    fflush(stdout);
  }
}
