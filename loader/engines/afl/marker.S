/* afl-fuzz runs only files that hold this string. It is an ELF note because strip and
 * --gc-sections keep notes. */
#include <cet.h>

        .section .note.rettoken, "a", @note
        .balign 4
        .long 2f - 1f, 4f - 3f, 0
1:      .asciz "rettoken"
2:      .balign 4
3:      .asciz "__AFL_SHM_ID"
4:      .balign 4

        .section .note.GNU-stack, "", @progbits
