/* Decodes one x86-64 instruction, with Zydis, into what is needed to move it to another address. */
#ifndef RETTOKEN_LOADER_REWRITE_DECODE_H
#define RETTOKEN_LOADER_REWRITE_DECODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum flow {
  FLOW_NEXT,
  FLOW_BRANCH,
  FLOW_JUMP,
  FLOW_INDIRECT,
  FLOW_RETURN,
  /* The rest must run where they are, since their address is seen: by the callee, the unwinder, or
   * a signal handler. */
  FLOW_CALL,
  FLOW_CALL_INDIRECT,
  FLOW_STAYS, /* a system call, a breakpoint, a division */
  FLOW_LOOP,  /* a branch that has no long form */
  FLOW_TRAP,  /* what follows need not be code */
};

enum form {
  FORM_OTHER,
  FORM_PADDING,
  FORM_ADDRESS,  /* lea */
  FORM_CONSTANT, /* a move of an immediate to a register */
  FORM_COMPARE,  /* with an immediate of 2 or 4 bytes */
  FORM_SUM,      /* of two registers of 64 bits */
};

/* The flags that counting an edge changes: all of arithmetic's but the carry. */
enum { FLAG_ZERO = 8, COUNTER_FLAGS = 31 };

struct decoded {
  int64_t immediate;
  int32_t
      displacement; /* from its end, to a direct target or to an operand that counts from %rip */
  uint8_t length, flow, form;
  uint8_t displacement_at; /* the offset of such an operand's 4 bytes, or 0 */
  uint8_t reads, kills;    /* of COUNTER_FLAGS */
  uint8_t condition;       /* of FLOW_BRANCH */
};

/* An operand that is a register or memory, as it is encoded. */
struct operand {
  uint8_t width, rex, mod, rm, sib;
  int32_t displacement;
};

/* False if the bytes are no instruction. */
bool decode(const unsigned char *bytes, size_t room, struct decoded *into);

/* The first operand of a FORM_COMPARE; false if it has a segment or a short address. */
bool decode_compared(const unsigned char *bytes, size_t length, struct operand *into);

/* A bit for each general register that it may change, by the register's number. */
unsigned decode_written(const unsigned char *bytes, size_t length);

static inline bool flow_falls_through(enum flow flow) {
  return flow != FLOW_JUMP && flow != FLOW_INDIRECT && flow != FLOW_RETURN && flow != FLOW_TRAP;
}
static inline bool flow_has_target(enum flow flow) {
  return flow == FLOW_BRANCH || flow == FLOW_JUMP || flow == FLOW_CALL || flow == FLOW_LOOP;
}
static inline bool flow_stays(enum flow flow) { return flow >= FLOW_CALL; }

#endif
