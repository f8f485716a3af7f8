# Turns `nm -D` of the runtime into the assembly of the library that programs are linked against.
#
# The runtime itself will not do: it imports symbols that the C library in a compiler's sysroot may
# lack, and its interceptors would make configure scripts find functions that libc does not have.

BEGIN { print ".text" }

$NF ~ /@/ { next }

# A program exports a hook only if a library of its link refers to it.
$1 == "w" && $2 ~ /^(_Z|__asan_|__lsan_|__rettoken_|__sanitizer_)/ { printf ".weak %s\nmov %s@GOTPCREL(%%rip), %%rax\n", $2, $2 }

($2 == "T" || $2 == "W") && $3 ~ /^(__rt1|__asan_|__lsan_|__sanitizer_|rettoken_)/ { printf ".globl %s\n.type %s, @function\n%s: ud2\n", $3, $3, $3 }

END { print ".section .note.GNU-stack, \"\", @progbits" }
