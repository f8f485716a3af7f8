/* For the slow paths, which may be entered with any register in use. Both macros change %eax and
 * %edx; saving moves the stack pointer down, and leaves it aligned. */

/* x87, SSE, AVX and AVX-512: all that the runtime's C may change. */
#define SAVED_FEATURES 0xe7
#define SAVED_BYTES 2752
#define XSAVE_HEADER 512

.macro save_vectors
	sub	$SAVED_BYTES, %rsp
	and	$-64, %rsp
	cmpb	$0, slow_path_has_xsave(%rip)
	jne	8f
	fxsave	(%rsp)
	jmp	9f
8:	xor	%edx, %edx
	.irp	offset, 0, 8, 16, 24, 32, 40, 48, 56
	mov	%rdx, XSAVE_HEADER + \offset(%rsp)
	.endr
	mov	$SAVED_FEATURES, %eax
	xsave	(%rsp)
9:
.endm

.macro restore_vectors
	cmpb	$0, slow_path_has_xsave(%rip)
	jne	8f
	fxrstor	(%rsp)
	jmp	9f
8:	xor	%edx, %edx
	mov	$SAVED_FEATURES, %eax
	xrstor	(%rsp)
9:
.endm
