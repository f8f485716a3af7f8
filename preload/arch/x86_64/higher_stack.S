/* See higher_stack.h. */
	.text
	.globl	call_on_higher_stack
	.hidden	call_on_higher_stack
	.type	call_on_higher_stack, @function
call_on_higher_stack:
	.cfi_startproc
	.cfi_signal_frame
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
	.size	call_on_higher_stack, . - call_on_higher_stack

	.section .note.GNU-stack, "", @progbits
