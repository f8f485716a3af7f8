/* Where an inline check goes when it sees the mark. Most such bytes are ordinary data, so this
 * first tests whether their word or the next is a token, and calls check_byte only then.
 *
 * On entry %r11 is the address of the byte, and its old value lies below the return address. Every
 * register is kept, and the stack may have any alignment. */
#include "arch/x86_64/vectors.inc"
#include "rettoken-abi.h"

#define PUSH(reg) push reg; .cfi_adjust_cfa_offset 8; .cfi_rel_offset reg, 0
#define POP(reg) pop reg; .cfi_adjust_cfa_offset -8; .cfi_restore reg

/* Leaves in %rcx what turns the word at %rax + offset into its tag. */
#define UNDO_TOKEN(offset) \
	lea offset(%rax), %rcx; shl $RETTOKEN_ADDRESS_SHIFT, %rcx; add poison_base(%rip), %rcx; \
	neg %rcx

/* Calls a C function with the byte's address and what `arguments` loads, and keeps every register
 * but %rax and %rcx. `back` is the place of the return address, from the frame that it makes. The
 * macro `arguments` finds that return address in %rax. */
.macro call_keeping_registers function, back, arguments
	PUSH(%rbp)
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	push	\back(%rbp)	/* a copy, at -8(%rbp) */
	push	%rdx
	push	%rsi
	push	%rdi
	push	%r8
	push	%r9
	push	%r10
	save_vectors
	/* The cold code has no unwind entry. While we are here, pretend to return to the check. */
	mov	\back(%rbp), %rax
	movslq	1(%rax), %rcx
	lea	5(%rax,%rcx), %rcx
	mov	%rcx, \back(%rbp)
	\arguments
	mov	%r11, %rdi
	call	\function
	mov	-8(%rbp), %rax
	mov	%rax, \back(%rbp)
	restore_vectors
	lea	-56(%rbp), %rsp
	pop	%r10
	pop	%r9
	pop	%r8
	pop	%rdi
	pop	%rsi
	pop	%rdx
	leave
	.cfi_def_cfa %rsp, \back
	.cfi_restore %rbp
.endm

.macro access_argument
	mov	6(%rax), %esi
.endm

.macro bound_arguments
	movslq	6(%rax), %rsi
	lea	6(%rax,%rsi), %rsi
	mov	32(%rbp), %rdx
	mov	24(%rbp), %rcx
.endm

	.text
	.globl	__rt1__rettoken_slow, slow_path_load, slow_path_call_check
	.hidden	slow_path_load, slow_path_call_check
	.type	__rt1__rettoken_slow, @function
	.balign	64
__rt1__rettoken_slow:
	.cfi_startproc
	sub	$8, %rsp
	.cfi_adjust_cfa_offset 8
	PUSH(%rax)
	PUSH(%rcx)
	mov	%r11, %rax
	and	$-8, %rax
	UNDO_TOKEN(0)
slow_path_load:			/* this may fault; see slow_path_recover */
	add	(%rax), %rcx
	cmp	$RETTOKEN_TAGS, %rcx
	jb	slow_path_call_check
	cmpb	$0, damage_is_fresh(%rip)	/* see heap/damage.h */
	jne	slow_path_call_check
	lea	8(%rax), %ecx
	test	$0xfff, %ecx
	jz	.Lends_page
	UNDO_TOKEN(8)
	add	8(%rax), %rcx
	cmp	$RETTOKEN_TAGS, %rcx
	jae	.Lgood
	cmp	$RETTOKEN_HEAD_MALLOC << RETTOKEN_KIND_SHIFT, %ecx
	jae	slow_path_call_check
	dec	%ecx		/* the last good byte: boundary 0 means all eight */
	and	$7, %ecx
	add	%rcx, %rax
	cmp	%rax, %r11
	ja	slow_path_call_check
.Lgood:
	.cfi_remember_state
	POP(%rcx)
	POP(%rax)
	POP(%r11)
	ret
	.cfi_restore_state
.Lends_page:			/* the next page may be unmapped; the byte is bad only if it is padding */
	cmpb	$RETTOKEN_MARK, (%r11)
	jne	.Lgood

slow_path_call_check:
	call_keeping_registers check_byte, 32, access_argument
	POP(%rcx)
	POP(%rax)
	POP(%r11)
	ret
	.cfi_endproc
	.size	__rt1__rettoken_slow, . - __rt1__rettoken_slow

/* Where a comparison with a bound goes when it fails. The index and the room lie below the old %r11. */
	.globl	__rt1__rettoken_outside
	.type	__rt1__rettoken_outside, @function
__rt1__rettoken_outside:
	.cfi_startproc
	sub	$24, %rsp
	.cfi_adjust_cfa_offset 24
	PUSH(%rax)
	PUSH(%rcx)
	call_keeping_registers bounds_check_failed, 48, bound_arguments
	POP(%rcx)
	POP(%rax)
	add	$16, %rsp
	.cfi_adjust_cfa_offset -16
	POP(%r11)
	ret
	.cfi_endproc
	.size	__rt1__rettoken_outside, . - __rt1__rettoken_outside

	.section .note.GNU-stack, "", @progbits
