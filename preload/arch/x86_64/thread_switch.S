/* See thread_switch.h. A thread's place is its stack pointer, with the registers that a function
 * must preserve just above it. */

.macro function name
	.globl	\name
	.hidden	\name
	.type	\name, @function
	.balign	16
\name:
.endm

.macro save_place
	.irp	register, rbp, rbx, r12, r13, r14, r15
	push	%\register
	.endr
	sub	$8, %rsp
	stmxcsr	(%rsp)
	fnstcw	4(%rsp)
	mov	%rsp, (%rdi)
.endm

	.text
function thread_switch
	save_place
	mov	%rsi, %rsp
	ldmxcsr	(%rsp)
	fldcw	4(%rsp)
	add	$8, %rsp
	.irp	register, r15, r14, r13, r12, rbx, rbp
	pop	%\register
	.endr
	ret
	.size	thread_switch, . - thread_switch

function thread_switch_to_new
	save_place
	mov	%rdx, %rsp
	mov	%rsi, %rax
	.set	offset, 8
	.irp	register, rdi, rsi, rdx, r10, r8, r9, r11	/* struct call: arguments, resume */
	mov	offset(%rax), %\register
	.set	offset, offset + 8
	.endr
	xor	%eax, %eax
	jmp	*%r11
	.size	thread_switch_to_new, . - thread_switch_to_new

	.section .note.GNU-stack, "", @progbits
