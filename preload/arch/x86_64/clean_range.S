/* Tells code in front of a loop whether all inline checks of a range would pass; see
 * __rettoken_clean in rettoken-abi.h. On entry %rax is the first byte and %rdx the last.
 *
 * A word is off limits, wholly or in part, only if it or the next one is a token. The tokens of a
 * range nearly always share their upper halves, so the search is for that half. Marks in ordinary
 * data do not slow it down. In any doubt the answer is no, and the loop keeps its checks. */
#include "rettoken-abi.h"

/* Leaves in %rcx the token with tag 0 for the word at `address`. */
#define TOKEN_FOR(address) \
	lea address, %rcx; shl $RETTOKEN_ADDRESS_SHIFT, %rcx; add poison_base(%rip), %rcx

	.text
	.globl	__rt1__rettoken_clean, clean_range_start, clean_range_refuse
	.hidden	clean_range_start, clean_range_refuse
	.type	__rt1__rettoken_clean, @function
	.balign	64
__rt1__rettoken_clean:
clean_range_start:		/* any load may fault; see slow_path_recover */
	.cfi_startproc
	.irp	area, 0, 16, 32		/* see clean_range.h */
	cmp	clean_range_areas + \area(%rip), %rax
	jb	1f
	cmp	clean_range_areas + \area + 8(%rip), %rdx
	jb	.Lin_area
1:
	.endr
	jmp	.Lno
.Lin_area:
	/* Under Memcheck the search would count as a use of the data. */
	cmpb	$0, poison_in_band(%rip)
	je	.Lno
	cmpb	$0, damage_exists(%rip)	/* see heap/damage.h */
	jne	.Lno
	/* Another thread could free the range while the loop runs. */
	mov	__libc_single_threaded@GOTPCREL(%rip), %rcx
	cmpb	$0, (%rcx)
	je	.Lno
	mov	%rdx, %rcx
	sub	%rax, %rcx
	jb	.Lno
	cmp	$RETTOKEN_CLEAN_SHORTEST - 1, %rcx
	jb	.Lno

	mov	%rdx, %rcx
	or	$7, %rcx
	cmpb	$RETTOKEN_MARK, (%rcx)
	je	.Llast_is_marked
.Lsearch:
	and	$-8, %rax
	and	$-8, %rdx
	TOKEN_FOR((%rax))
	shr	$32, %rcx
	vmovd	%ecx, %xmm0
	vpbroadcastd %xmm0, %ymm0
	TOKEN_FOR(8(%rdx))
	shr	$32, %rcx
	vmovd	%ecx, %xmm1
	vpxor	%xmm0, %xmm1, %xmm1
	vmovd	%xmm1, %ecx
	test	%ecx, %ecx
	jnz	clean_range_refuse
	/* From here on %rdx is the last vector, which may overlap the one before. */
	sub	$24, %rdx
	lea	-96(%rdx), %rcx
	cmp	%rcx, %rax
	jg	.Lrest
.Lfour:
	vpcmpeqd (%rax), %ymm0, %ymm1
	vpcmpeqd 32(%rax), %ymm0, %ymm2
	vpcmpeqd 64(%rax), %ymm0, %ymm3
	vpcmpeqd 96(%rax), %ymm0, %ymm4
	vpor	%ymm2, %ymm1, %ymm1
	vpor	%ymm4, %ymm3, %ymm3
	vpor	%ymm3, %ymm1, %ymm1
	vtestps	%ymm1, %ymm1
	jnz	clean_range_refuse
	sub	$-128, %rax
	cmp	%rcx, %rax
	jle	.Lfour
.Lrest:				/* at most four vectors; those that would pass the last one repeat it */
	vpcmpeqd (%rdx), %ymm0, %ymm1
	.rept	3
	cmp	%rdx, %rax
	cmova	%rdx, %rax
	vpcmpeqd (%rax), %ymm0, %ymm2
	vpor	%ymm2, %ymm1, %ymm1
	add	$32, %rax
	.endr
	xor	%eax, %eax
	vtestps	%ymm1, %ymm1
	setz	%al
	vzeroupper
	ret

.Llast_is_marked:		/* the next word tells how much of this one is good */
	inc	%rcx
	test	$0xfff, %ecx
	jz	.Lno
	vmovq	(%rcx), %xmm0
	TOKEN_FOR((%rcx))
	vmovq	%rcx, %xmm1
	vpsubq	%xmm1, %xmm0, %xmm0
	vmovq	%xmm0, %rcx
	vpxor	%xmm1, %xmm1, %xmm1
	cmp	$RETTOKEN_TAGS, %rcx
	jae	.Lsearch
	cmp	$RETTOKEN_HEAD_MALLOC << RETTOKEN_KIND_SHIFT, %ecx
	jae	.Lno
	dec	%ecx		/* the last good byte: boundary 0 means all eight */
	and	$7, %ecx
	xor	%rdx, %rcx
	and	$7, %ecx
	xor	%rdx, %rcx	/* its address */
	cmp	%rcx, %rdx
	jbe	.Lsearch
	jmp	.Lno

clean_range_refuse:		/* a token must not stay in a register */
	vpxor	%xmm0, %xmm0, %xmm0
	vzeroupper
.Lno:
	xor	%ecx, %ecx
	xor	%eax, %eax
	ret
	.cfi_endproc
	.size	__rt1__rettoken_clean, . - __rt1__rettoken_clean

	.section .note.GNU-stack, "", @progbits
