#include <sys/syscall.h>

	.globl	sys_call, sys_signal_return, sys_call_on_stack
	.hidden	sys_call, sys_signal_return, sys_call_on_stack

/* The executor lets the system calls of this section through, and traps all others. */
	.section rettoken_unwatched, "ax", @progbits
	.balign	16
	.type	sys_call, @function
sys_call:
	.cfi_startproc
	mov	%rdi, %rax
	mov	%rsi, %rdi
	mov	%rdx, %rsi
	mov	%rcx, %rdx
	mov	%r8, %r10
	mov	%r9, %r8
	mov	8(%rsp), %r9
	syscall
	ret
	.cfi_endproc
	.size	sys_call, . - sys_call

/* Unwinders know a signal frame by these exact bytes, if no unwind entry covers them. */
	nop
	.type	sys_signal_return, @function
sys_signal_return:
	movq	$SYS_rt_sigreturn, %rax
	syscall
	ud2
	.size	sys_signal_return, . - sys_signal_return

	.text
	.type	sys_call_on_stack, @function
sys_call_on_stack:
	.cfi_startproc
	push	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	and	$-16, %rdx
	mov	%rdx, %rsp
	call	*%rsi
	leave
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc
	.size	sys_call_on_stack, . - sys_call_on_stack

	.section .note.GNU-stack, "", @progbits
