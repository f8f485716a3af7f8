/* See return_marks.h. Each mark is a jump, and 8 bytes on the distance to its target's place. */
#include "arch/x86_64/return_marks.h"

#include <sys/syscall.h>

#define SIG_UNBLOCK 1
#define SIGTRAP 5
#define TRAP_FLAG 0x100

	.globl	return_marks, return_marks_end, return_mark_targets
	.hidden	return_marks, return_marks_end, return_mark_targets

	.bss
	.balign	8
return_mark_targets:
	.zero	8 * (PLAIN_MARKS + STEPPING_MARKS)

	.section .text.unlikely, "ax", @progbits
	.balign	RETURN_MARK_BYTES
/* A mark has the same stack pointer as its target, and libgcc tells two such frames apart only if
 * one is a signal frame. It then takes the return address to lie in the call, so that is one less. */
	.cfi_startproc simple
	.cfi_signal_frame
	.cfi_def_cfa %rsp, 0
	/* %rip = DW_OP_breg16 8, dup, deref, plus, deref, lit1, minus */
	.cfi_escape 0x16, 16, 8, 0x80, 8, 0x12, 0x06, 0x22, 0x06, 0x31, 0x1c
	.skip	RETURN_MARK_BYTES, 0xcc
return_marks:
	.set	index, 0
	.rept	PLAIN_MARKS + STEPPING_MARKS
	.if	index < PLAIN_MARKS
	jmp	*return_mark_targets + 8 * index(%rip)
	.else
	call	start_stepping
	.endif
	.balign	8, 0xcc
	.quad	return_mark_targets + 8 * index - .
	.set	index, index + 1
	.endr
	.cfi_endproc

/* Keeps every register, since GCC knows which ones the function that has returned leaves alone. */
start_stepping:
	pushf
	.irp	register, %rax, %rcx, %rdx, %rsi, %rdi, %r8, %r9, %r10, %r11
	push	\register
	.endr
	mov	80(%rsp), %rax		/* the end of the mark's call, 3 bytes before the distance */
	add	3(%rax), %rax
	mov	3(%rax), %rax
	mov	%rax, 80(%rsp)
	push	$1 << (SIGTRAP - 1)
	mov	$SYS_rt_sigprocmask, %edi
	mov	$SIG_UNBLOCK, %esi
	mov	%rsp, %rdx
	xor	%ecx, %ecx
	mov	$8, %r8d
	call	sys_call
	pop	%rax
	.irp	register, %r11, %r10, %r9, %r8, %rdi, %rsi, %rdx, %rcx, %rax
	pop	\register
	.endr
	orl	$TRAP_FLAG, (%rsp)
	popf
	ret
return_marks_end:

	.section .note.GNU-stack, "", @progbits
