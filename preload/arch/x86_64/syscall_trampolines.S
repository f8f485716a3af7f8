/* The ways into syscall_handler; see syscall_entry.h. On entry the registers are as for the system
 * call instruction. %rcx is the end of the program's instruction, and %r11 is where to go on. */
#include "arch/x86_64/syscall_layout.h"
#include "arch/x86_64/vectors.inc"

#include <sys/syscall.h>

#define RED_ZONE 128
#define PR_SET_SYSCALL_USER_DISPATCH 59

/* libc's own code keeps nothing in the wider registers across a system call. */
.macro save_sse
	sub	$256, %rsp
	and	$-16, %rsp
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	movaps	%xmm\n, 16 * \n(%rsp)
	.endr
.endm

.macro restore_sse
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	movaps	16 * \n(%rsp), %xmm\n
	.endr
.endm

/* To an unwinder this is a function that the program's instruction has called. */
.macro entry name, save, restore
	.globl	\name
	.hidden	\name
	.type	\name, @function
	.balign	16
\name:
	.cfi_startproc
	.cfi_def_cfa %rsp, 0
	.cfi_register %rip, %rcx
	lea	-RED_ZONE(%rsp), %rsp
	.cfi_adjust_cfa_offset RED_ZONE
	.irp	register, rcx, r11, r9, r8, r10, rdx, rsi, rdi, rax, rbp	/* struct call, and %rbp */
	push	%\register
	.cfi_adjust_cfa_offset 8
	.endr
	.cfi_offset %rip, -RED_ZONE - 8
	.cfi_rel_offset %rbp, 0
	.cfi_rel_offset %rdi, 16	/* vfork keeps its return address there */
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	\save
	lea	8(%rbp), %rdi
	call	syscall_enter
	mov	%rax, 8(%rbp)
	\restore
	leave
	.cfi_def_cfa %rsp, RED_ZONE + 9 * 8
	.cfi_restore %rbp
	.irp	register, rax, rdi, rsi, rdx, r10, r8, r9, r11, rcx
	pop	%\register
	.cfi_adjust_cfa_offset -8
	.endr
	.cfi_register %rip, %rcx
	.cfi_restore %rdi
	lea	RED_ZONE(%rsp), %rsp
	.cfi_adjust_cfa_offset -RED_ZONE
	jmp	*%r11
	.cfi_endproc
	.size	\name, . - \name
.endm

	.text
	entry	syscall_entry_from_libc, save_sse, restore_sse
	entry	syscall_entry_from_anywhere, save_vectors, restore_vectors

/* Room for the stubs that syscall_sites.c writes. */
	.section rettoken_stubs, "ax", @progbits
	.globl	syscall_stubs
	.hidden	syscall_stubs
	.balign	STUB_BYTES
syscall_stubs:
	.zero	STUB_COUNT * STUB_BYTES

/* The instructions that start threads and processes. */
	.section rettoken_unwatched, "ax", @progbits
	.globl	syscall_clones
	.hidden	syscall_clones
	.balign	CLONE_BYTES
syscall_clones:
	.set	place, 0
	.rept	CLONE_PLACES
	syscall
	mov	syscall_clone_resumes + 8 * place(%rip), %r11
	jmp	after_clone
	.balign	CLONE_BYTES
	.set	place, place + 1
	.endr

/* The kernel does not trap a new thread's calls until that thread asks for it. */
after_clone:
	test	%rax, %rax
	jnz	1f
	mov	syscall_clone_selector(%rip), %rcx
	jrcxz	1f
	.irp	register, r11, rdi, rsi, rdx, r10, r8
	push	%\register
	.endr
	mov	$SYS_prctl, %eax
	mov	$PR_SET_SYSCALL_USER_DISPATCH, %edi
	mov	$1, %esi
	lea	__start_rettoken_unwatched(%rip), %rdx
	lea	__stop_rettoken_unwatched(%rip), %r10
	sub	%rdx, %r10
	mov	%rcx, %r8
	syscall
	.irp	register, r8, r10, rdx, rsi, rdi, r11
	pop	%\register
	.endr
	xor	%eax, %eax
1:	jmp	*%r11

	.hidden	__start_rettoken_unwatched, __stop_rettoken_unwatched
	.section .note.GNU-stack, "", @progbits
