/* Where a probe goes when it sees the fill. It is entered like slow_path.S; see probe.h. */
#include "arch/x86_64/vectors.inc"

	.text
	.globl	__rt1__rettoken_suspect
	.type	__rt1__rettoken_suspect, @function
	.balign	16
__rt1__rettoken_suspect:
	.cfi_startproc
	sub	$8, %rsp
	.cfi_adjust_cfa_offset 8
	push	%rbp
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbp, 0
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	.irp	reg, r11, rax, rcx, rdx, rsi, rdi, r8, r9, r10
	push	%\reg
	.endr
	and	$-16, %rsp
	mov	%r11, %rdi
	mov	%rbp, %rsi
	call	probe_filter
	test	%eax, %eax
	jz	1f
	mov	%eax, %ecx
	save_vectors
	mov	-8(%rbp), %rdi
	mov	%rbp, %rsi
	mov	%ecx, %edx
	call	probe_note
	restore_vectors
1:	lea	-72(%rbp), %rsp
	.irp	reg, r10, r9, r8, rdi, rsi, rdx, rcx, rax
	pop	%\reg
	.endr
	leave
	.cfi_def_cfa %rsp, 16
	.cfi_restore %rbp
	pop	%r11
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_endproc
	.size	__rt1__rettoken_suspect, . - __rt1__rettoken_suspect

	.section .note.GNU-stack, "", @progbits
