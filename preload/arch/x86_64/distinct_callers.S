/* See distinct_callers.h. Each place takes an odd number of bytes, so the return addresses have
 * every value in their low bits. */
#define PLACES 512

	.text
	.globl	call_from_distinct_place
	.hidden	call_from_distinct_place
	.type	call_from_distinct_place, @function
call_from_distinct_place:
	.cfi_startproc
	imul	$0x61c88647, %ecx, %ecx
	shr	$23, %ecx
	lea	(%rcx,%rcx,4), %rcx
	lea	1f(%rip), %rax
	add	%rcx, %rax
	jmp	*%rax
1:	.rept	PLACES
	push	%rax			/* aligns the stack */
	.cfi_adjust_cfa_offset 8
	call	*%rdx
	pop	%rax
	.cfi_adjust_cfa_offset -8
	ret
	.endr
	.cfi_endproc
	.size	call_from_distinct_place, . - call_from_distinct_place

	.section .note.GNU-stack, "", @progbits
