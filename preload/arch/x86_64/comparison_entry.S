/* Where the thunk of a comparison site jumps. Every register is kept, and the stack may have any
 * alignment. Saving the processor's whole state would take several times as long as all the rest,
 * so the site says which vector registers can be in use. */
#include "arch/x86_64/vectors.inc"
#include "rettoken-abi.h"

#define ARGUMENTS 8	/* the place of the struct site_arguments, from %rbp */
#define PUSHED 24	/* by the thunk */

/* Makes the call, with the sixteen registers of `bytes` each kept on the stack. */
.macro call_keeping move, name, bytes, before_call
	sub	$16 * \bytes, %rsp
	and	$-\bytes, %rsp
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	\move	%\name\n, \n * \bytes(%rsp)
	.endr
	\before_call
	call	comparisons_tell_site
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	\move	\n * \bytes(%rsp), %\name\n
	.endr
.endm

	.text
	.globl	__rt1__rettoken_compared
	.type	__rt1__rettoken_compared, @function
	.balign	64
__rt1__rettoken_compared:
	.cfi_startproc
	.cfi_adjust_cfa_offset PUSHED
	push	%rbp
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbp, 0
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	.irp	register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	push	%\register
	.endr
	lea	ARGUMENTS(%rbp), %rdi
	testb	$RETTOKEN_SITE_AVX | RETTOKEN_SITE_AVX512, (%rdi)
	jnz	.Lwide
	call_keeping movaps, xmm, 16
.Ldone:
	.cfi_remember_state
	lea	-9 * 8(%rbp), %rsp
	.irp	register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
	pop	%\register
	.endr
	pop	%rbp
	.cfi_def_cfa %rsp, PUSHED + 8
	.cfi_restore %rbp
	add	$PUSHED, %rsp
	.cfi_adjust_cfa_offset -PUSHED
	ret
	.cfi_restore_state

	/* A unit may hold code for several processors, and choose among it. */
.Lwide:
	cmpb	$0, cpu_has_avx2(%rip)
	je	.Lwidest
	testb	$RETTOKEN_SITE_AVX512, (%rdi)
	jnz	.Lwidest
	call_keeping vmovaps, ymm, 32, vzeroupper
	jmp	.Ldone
.Lwidest:
	save_vectors
	call	comparisons_tell_site
	restore_vectors
	jmp	.Ldone
	.cfi_endproc
	.size	__rt1__rettoken_compared, . - __rt1__rettoken_compared

	.section .note.GNU-stack, "", @progbits
