/* What instrumented objects and the runtime agree on. Objects outlive releases, so nothing here
 * may change its meaning; a new meaning takes a new name. C, C++ and assembly include this file.
 *
 * word      8 aligned bytes.
 * mark      The byte 0xF7. Every word that is partly or wholly off limits has it on top.
 * token     A word that is wholly off limits. It holds  base + (its address << 4) + tag.
 * base      The mark on top of 48 random bits; one value per process.
 * tag       kind << 3 | boundary.
 * boundary  The size, modulo 8, of the object that ends in the word before. The bytes that pad
 *           that word hold the mark.
 *
 *     | object: 13 bytes      F7 F7 F7 | token, boundary 5 | token | ...
 *     |<-- word -->|<------ word ----->|
 */
#ifndef RETTOKEN_ABI_H
#define RETTOKEN_ABI_H

#define RETTOKEN_MARK 0xF7
#define RETTOKEN_ADDRESS_SHIFT 4
#define RETTOKEN_KIND_SHIFT 3
#define RETTOKEN_TAGS 128

/* The kinds of token. */
#define RETTOKEN_STACK 0      /* redzone in a frame */
#define RETTOKEN_FRAME 1      /* the same, directly after a rettoken_frame_header */
#define RETTOKEN_SCOPE 2      /* a variable whose scope has ended */
#define RETTOKEN_ALLOCA 3     /* redzone of an alloca or a variable-length array */
#define RETTOKEN_ALLOCA_TOP 4 /* the same, directly after a rettoken_alloca_header */
#define RETTOKEN_GLOBAL 5
#define RETTOKEN_USER 6
#define RETTOKEN_HEAP 7
#define RETTOKEN_FREED 8
#define RETTOKEN_RETURNED 9   /* a frame whose function has returned */
#define RETTOKEN_CONTAINER 10 /* a container's unused room */
/* The kinds from here on are for the word just before a heap block, and tell how the block was
 * allocated. The word before that one is off limits too. */
#define RETTOKEN_HEAD_MALLOC 12
#define RETTOKEN_HEAD_NEW 13
#define RETTOKEN_HEAD_NEW_ARRAY 14
#define RETTOKEN_HEAD_FREED 15

/* No redzone is narrower than this, so checks this far apart find any that a range crosses. */
#define RETTOKEN_PROBE_STRIDE 16
#define RETTOKEN_STACK_REDZONE 32
/* In a fake frame, the runtime poisons and clears the variables that are larger than this. */
#define RETTOKEN_LARGE_VARIABLE 128

/* Objects call hidden stubs, and the stub NAME jumps to the runtime's RETTOKEN_ENTRY_PREFIX NAME
 * if that exists. Otherwise it returns 0.
 *
 *   __rettoken_slow                               see below
 *   __rettoken_outside                            see below
 *   __rettoken_compared                           see below
 *   __rettoken_clean                              see below
 *   __rettoken_member_range (address, size, member, its size, flags, name)    after a call of libc
 *   __rettoken_block_size (pointer)               ~size of the live block that starts there, or 0
 *   __rettoken_read, _write (address, size)       check a range
 *   __rettoken_reveal (address, size)             in a function without checks: unpoison a pool
 *   __rettoken_vector (start, end, old size's end, size's end)    libstdc++'s annotation
 *   __rettoken_driver                             the caller and its callers grow no vectors
 *   __rettoken_lanes (address, mask, access)      check the lanes that a mask's bits enable
 *   __rettoken_target (address, size)             check a range that may lie just past an array
 *   __rettoken_dead_use (name, size, write)       a variable in a register was used out of scope
 *   __rettoken_scope_end (address, size)          poison a large variable
 *   __rettoken_scope_begin (address, size, padded)
 *   __rettoken_fake_begin (&layout, &anchor, alignment)    see rettoken_fake_frame
 *   __rettoken_fake_end (&layout, &header, real frame)     for large variables; &header may be 0
 *   __rettoken_alloca (address, size, &last, return address)
 *   __rettoken_alloca_release (&last, limit)      for the blocks below `limit`
 *   __rettoken_globals (array, count)             GCC's array of __asan_global
 *   __rettoken_globals_end (array)                their module is being unloaded; not for tokens
 *   __rettoken_padded, _padded_end (list, end)    the same for a module's rettoken_padded
 *   __rettoken_operator (name)                    the runtime's own operator new or delete
 *   __rettoken_frame_begin (&header)              mode tree: poison a frame
 *   __rettoken_frame_end (&header, size)
 *   __rettoken_scope_out (address, size), _in     mode tree: a variable's scope
 *   __rettoken_fill_frame (&header)               mode uninit: fill a frame's variables
 *   __rettoken_suspect                            mode uninit: see below
 *   __asan_*                                      mode shadow: what GCC's instrumentation calls
 *   __rettoken_module, _module_ready (&module)    before and after a module's globals
 *   __rettoken_start, _loop, _input, _input_size  behind AFL++'s macros
 *   __rettoken_testcase, _size, _next             likewise, for a copy of the input with redzones
 */
#define RETTOKEN_ENTRY_PREFIX "__rt1"

/* The inline check. `byte` is the byte of the access that is probed.
 *
 *         cmpb  $0xF7, (byte | 7)     cold:  mov   %r11, -16(%rsp)
 *         je    cold                         lea   byte, %r11
 *   back:                                    call  __rettoken_slow
 *                                            jmp   back            (5 bytes)
 *                                            test  $access, %eax   (5 bytes, never run)
 *
 * An access that should be aligned may also go to a cold half by `jne`, if it is not.
 * __rettoken_slow puts %r11 back, and keeps all else but the flags. `access` is made of: */
#define RETTOKEN_ACCESS_SIZE_MASK 0xff
#define RETTOKEN_ACCESS_OFFSET_SHIFT 8 /* of the probed byte in the access; 8 bits */
#define RETTOKEN_ACCESS_WRITE 0x10000
#define RETTOKEN_ACCESS_EXEMPT                                                                     \
  0x20000 /* in a function without checks: only unpoison a pool's word */
/* For __rettoken_lanes, whose size is that of a lane: the enabled ones lie side by side. */
#define RETTOKEN_ACCESS_PACKED 0x40000

/* Before a loop, __rettoken_clean is asked whether no inline check of the bytes from %rax to %rdx,
 * inclusive, would find anything. It returns 1 in %eax if that is sure, and otherwise 0; it never
 * reports. It changes only %rax, %rcx, %rdx, the flags and the first 16 vector registers. */
#define RETTOKEN_CLEAN_SHORTEST 32 /* it does not look at fewer bytes */

/* The comparison with a bound. `index` counts units from the start of an object of `room` bytes.
 *
 *         cmp   limit, index          cold:  mov   index, -24(%rsp)
 *         jae   cold                         movq  room, -32(%rsp)
 *   back:                                    ...   as above, but it calls __rettoken_outside
 *
 * In place of `access` stands the distance to a rettoken_bound. That has one origin in its flags:
 */
#define RETTOKEN_BOUND_MEMBER 0
#define RETTOKEN_BOUND_STACK 1
#define RETTOKEN_BOUND_ALLOCA 2
#define RETTOKEN_BOUND_GLOBAL 3
#define RETTOKEN_BOUND_HEAP 4
#define RETTOKEN_BOUND_ORIGIN 7 /* their mask */
#define RETTOKEN_BOUND_WRITE 8
#define RETTOKEN_BOUND_OPEN_ENDED 16 /* only a negative index is an error */
#define RETTOKEN_BOUND_UNSURE 32     /* a global that may be defined with another size */
#define RETTOKEN_BOUND_LIBC 64       /* the first byte of a buffer that goes to libc */
/* The flags of __rettoken_member_range also hold these sizes. */
#define RETTOKEN_BOUND_CHARACTER_SHIFT 8 /* 8 bits; if not 0, the range ends with a terminator */
#define RETTOKEN_BOUND_UNIT_SHIFT 32

/* Mode uninit's probes have the same form, but call __rettoken_suspect, and `access` is one of: */
#define RETTOKEN_SEEN_BYTE 0   /* a byte that was loaded holds the fill */
#define RETTOKEN_SEEN_WORD 1   /* a byte of a wider value does */
#define RETTOKEN_SEEN_BITS 2   /* a bit-field has the fill's bits */
#define RETTOKEN_SEEN_PASSED 3 /* the pointer goes to a function without probes */
#define RETTOKEN_SEEN_UNSET 4  /* a variable in a register has no value; there is no byte */
#define RETTOKEN_DEFAULT_FILL 0xbe

/* A comparison site, which gives the runtime the operands of the comparison after it. To switch it
 * on, the runtime changes its first byte, which makes it `call thunk`.
 *
 *   site:  test  $(thunk - next), %eax          test  $(site - thunk), %eax    (never run)
 *   next:                                thunk: push  first
 *                                               push  second
 *                                               push  $description
 *                                               jmp   __rettoken_compared
 *
 * That drops the three words, returns, and keeps all else but the flags. The operands' bytes beyond
 * their size may hold anything. `description` is made of: */
#define RETTOKEN_EQUAL 1 /* the relation that is tested is a sum of these; 0 is "not equal" */
#define RETTOKEN_GREATER 2
#define RETTOKEN_LESS 4
#define RETTOKEN_SITE_SWITCH 8  /* `second` points to a count and the rising cases, 8 bytes each */
#define RETTOKEN_SITE_BYTES 16  /* both point to bytes, as for memcmp */
#define RETTOKEN_SITE_AVX 32    /* values may be in registers that are wider than SSE's */
#define RETTOKEN_SITE_AVX512 64 /* or than AVX's */
#define RETTOKEN_SITE_SIZE_SHIFT 8 /* of an operand, in bytes */

/* Unit flags. A unit is an object file, and a module is an executable or a shared library. Each
 * unit adds 32 bits to its module's `units`: these flags, and those of its mode in modes.def. */
#define RETTOKEN_UNIT_DLOPEN 4            /* calls dlopen */
#define RETTOKEN_UNIT_DEFERRED 8          /* says where the fork server starts */
#define RETTOKEN_UNIT_LOOP 16             /* has a persistent loop */
#define RETTOKEN_UNIT_INPUT 32            /* takes its input from shared memory */
#define RETTOKEN_UNIT_SEES_STACK 256      /* inspects its stack */
#define RETTOKEN_UNIT_TESTCASE 0x10000    /* calls __rettoken_testcase */
#define RETTOKEN_UNIT_REVEALS 0x8000      /* its functions without checks have exempt probes */
#define RETTOKEN_UNIT_RECOVERS 0x10000000 /* was built with -fsanitize-recover=address */
/* harness.h has one more. */

/* Before each function of a unit whose vectors are annotated lies an 8-byte nop that is never run:
 * these 4 bytes, then the distance from the nop to the function. */
#define RETTOKEN_FUNCTION_MARK 0x00841f0f

/* The loader names each build for switching in a variable of this name, plus the mode. */
#define RETTOKEN_VARIANT_PREFIX "__RETTOKEN_VARIANT_"

/* Each object also adds to this section an 8-byte hash of its code, the same in every mode. The
 * loader compares the sections of two builds before it lets the runtime switch between them. */
#define RETTOKEN_CODE_HASH_SECTION "rettoken_shape"

/* An edge's counter stops here, so that it never wraps to 0, which a fuzzer reads as "not taken".
 * AFL treats all counts from 128 on alike. The room above is for threads that pass the limit
 * together. The counters of older objects may hold any value. */
#define RETTOKEN_COUNTER_LIMIT 240

/* GCC's: the shadow of an address is at an eighth of it, plus this. */
#define RETTOKEN_SHADOW_OFFSET 0x7fff8000

/* A common symbol grows by this much, for its redzone. The linker keeps the largest of its
 * definitions, and the odd number tells the runtime whether that is a grown one. */
#define RETTOKEN_COMMON_GROWTH 61

/* The bytes from the start of an alloca's header to the block; as many again follow the block. */
#define RETTOKEN_ALLOCA_MARGIN 64

#ifndef __ASSEMBLER__
#include <stdint.h>

/* The name of the object or the member follows it. */
struct rettoken_bound {
  uint32_t flags, unit, access_size;
};

struct rettoken_variable {
  uint32_t offset, size; /* in the frame */
  uint32_t line;
  uint32_t scoped; /* 1 if it is ever poisoned with RETTOKEN_SCOPE */
  uint32_t name;   /* offset of a string from the rettoken_frame */
};

/* The layout of one function's protected variables; `count` of them follow it. */
struct rettoken_frame {
  uint32_t size, count;
  uint32_t function; /* offset of a string from this structure */
};

/* The return addresses tell a live frame from the remains of an abandoned one. */
struct rettoken_frame_header {
  const struct rettoken_frame *frame;
  uintptr_t return_address;
};

/* This precedes the header of a fake frame, which holds a call's variables off the stack.
 *
 * The anchor is a variable on the stack that points to the frame's header. The function points it
 * to a real frame, and __rettoken_fake_begin may point it to a fake one. If that header's `frame`
 * is null, the function writes the header and the redzones. They stay for later calls. At its
 * return the function poisons the variables with RETTOKEN_SCOPE, and sets `anchor` to null. */
struct rettoken_fake_frame {
  struct rettoken_fake_frame *next;
  void **anchor;
};

struct rettoken_alloca_header {
  struct rettoken_alloca_header *previous;
  uintptr_t size;
  uintptr_t return_address;
};

struct rettoken_common {
  uintptr_t address, size, linked_size;
  const char *name;
};

/* A static variable with padding for redzones. An item may also be all zeros. */
struct rettoken_padded {
  int64_t
      offset; /* from here to it; if it is thread-local, to a function that returns its address */
  uint64_t size;
  int32_t name;        /* offset from this field of two strings: its name, and FILE:LINE:COLUMN */
  uint8_t left, right; /* bytes of padding; `right` is 0 if GCC has made that redzone */
  uint8_t is_thread_local, unused;
};

/* One for each executable or shared library. */
struct rettoken_module {
  uint64_t base; /* the runtime sets it; until then frames write no tokens */
  uint8_t *edges, *edges_end;
  uint8_t *after_edges; /* starts the page after the counters, if nothing shares their pages */
  const uint32_t *units, *units_end;
  const struct rettoken_common *commons, *commons_end;
  const uint8_t *words, *words_end; /* for the dictionary; each follows a byte with its length */
  int32_t fake_frames; /* the runtime sets it; GCC's code reads it under ASan's name for it */
  uint8_t fill;        /* what mode uninit's probes look for */
  uint8_t live; /* 0xff; 0 under Memcheck, where added code must ignore the program's values */
};
#endif

#endif
