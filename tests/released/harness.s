	.file	"harness.c"
	.text
	.pushsection rettoken_edges,"awGR",@nobits,rettoken_edges_frame,comdat
	.balign 4096
	.popsection
	.pushsection rettoken_after_edges,"awGR",@nobits,rettoken_edges_frame,comdat
	.balign 4096
	.zero 1
	.popsection
	.pushsection rettoken_edges,"aw",@nobits
.Lrettoken_edges0:
	.zero 3
	.popsection
	.pushsection .rodata
	.balign 4
.Lrettoken_frame0:
	.long 88, 1, 32
	.long 48, 4, 7, 0, 55
	.string "LLVMFuzzerTestOneInput"
	.string "input"
	.popsection
	.pushsection .rodata.cst16,"aM",@progbits,16
	.balign 16
.Lrettoken_step1:	.quad 264, 384
	.popsection
	.pushsection .rodata.cst16,"aM",@progbits,16
	.balign 16
.Lrettoken_step2:	.quad 248, 256
	.popsection
	.pushsection .rodata.cst16,"aM",@progbits,16
	.balign 16
.Lrettoken_step3:	.quad 388, 384
	.popsection
	.pushsection .rodata.cst16,"aM",@progbits,16
	.balign 16
.Lrettoken_step4:	.quad 252, 256
	.popsection
	.globl	LLVMFuzzerTestOneInput
	.type	LLVMFuzzerTestOneInput, @function
LLVMFuzzerTestOneInput:
.LASANPC0:
.LFB0:
	.cfi_startproc
	pushq	%rbx
	.cfi_def_cfa_offset 16
	.cfi_offset 3, -16
	subq	$96, %rsp
	.cfi_def_cfa_offset 112
	movq	%rsp, %rax
	movq	104(%rsp), %rdx
#APP
# 6 "harness.c" 1
	lea .Lrettoken_frame0(%rip), %r11
	mov %r11, (%rax)
	mov %rdx, 8(%rax)
	movabs $0xf7f7f7f7f7f7f7f7, %r11
	mov %r11, 48(%rax)
	mov %rax, %r11
	shl $4, %r11
	add __rettoken_this_module(%rip), %r11
	movq %r11, %xmm0
	punpcklqdq %xmm0, %xmm0
	paddq .Lrettoken_step1(%rip), %xmm0
	movdqu %xmm0, 16(%rax)
	paddq .Lrettoken_step2(%rip), %xmm0
	movdqu %xmm0, 32(%rax)
	paddq .Lrettoken_step3(%rip), %xmm0
	movdqu %xmm0, 56(%rax)
	paddq .Lrettoken_step4(%rip), %xmm0
	movdqu %xmm0, 72(%rax)
	pxor %xmm0, %xmm0
	xor %r11d, %r11d
# 0 "" 2
# 7 "harness.c" 1
	incb .Lrettoken_edges0+0(%rip)
# 0 "" 2
#NO_APP
	movl	$0, 48(%rsp)
	cmpq	$1, %rsi
	jbe	.L5
#APP
# 9 "harness.c" 1
	incb .Lrettoken_edges0+2(%rip)
# 0 "" 2
#NO_APP
	movl	$4, %eax
	cmpq	%rax, %rsi
	cmovbe	%rsi, %rax
	movq	%rax, %rdx
	leaq	48(%rsp), %rbx
	movq	%rdi, %rsi
	movq	%rbx, %rdi
	call	memcpy@PLT
	movq	%rbx, %rdi
	call	part@PLT
.L3:
	movq	%rsp, %rax
#APP
	pxor %xmm0, %xmm0
	movdqu %xmm0, 16(%rax)
	movdqu %xmm0, 32(%rax)
	movdqu %xmm0, 56(%rax)
	movdqu %xmm0, 72(%rax)
#NO_APP
	movl	$0, %eax
	addq	$96, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 16
	popq	%rbx
	.cfi_restore 3
	.cfi_def_cfa_offset 8
	ret
.L5:
	.cfi_restore_state
#APP
# 6 "harness.c" 1
	incb .Lrettoken_edges0+1(%rip)
# 0 "" 2
#NO_APP
	jmp	.L3
	.cfi_endproc
.LFE0:
	.size	LLVMFuzzerTestOneInput, .-LLVMFuzzerTestOneInput
	.type	_sub_I_00099_0, @function
_sub_I_00099_0:
.LFB1:
	.cfi_startproc
	ret
	.cfi_endproc
.LFE1:
	.size	_sub_I_00099_0, .-_sub_I_00099_0
	.section	.init_array.00099,"aw"
	.align 8
	.quad	_sub_I_00099_0
	.pushsection rettoken_shape,"aR",@progbits
	.quad 0x5ff6dd26a1ebb02
	.popsection
	.pushsection .data.rettoken,"awG",@progbits,__rettoken_this_module,comdat
	.weak __rettoken_this_module
	.hidden __rettoken_this_module
	.balign 8
__rettoken_this_module:
	.quad 0
	.weak __start_rettoken_edges
	.hidden __start_rettoken_edges
	.quad __start_rettoken_edges
	.weak __stop_rettoken_edges
	.hidden __stop_rettoken_edges
	.quad __stop_rettoken_edges
	.weak __start_rettoken_after_edges
	.hidden __start_rettoken_after_edges
	.quad __start_rettoken_after_edges
	.weak __start_rettoken_units
	.hidden __start_rettoken_units
	.quad __start_rettoken_units
	.weak __stop_rettoken_units
	.hidden __stop_rettoken_units
	.quad __stop_rettoken_units
	.weak __start_rettoken_commons
	.hidden __start_rettoken_commons
	.quad __start_rettoken_commons
	.weak __stop_rettoken_commons
	.hidden __stop_rettoken_commons
	.quad __stop_rettoken_commons
	.weak __start_rettoken_words
	.hidden __start_rettoken_words
	.quad __start_rettoken_words
	.weak __stop_rettoken_words
	.hidden __stop_rettoken_words
	.quad __stop_rettoken_words
	.weak __asan_option_detect_stack_use_after_return
	.hidden __asan_option_detect_stack_use_after_return
__asan_option_detect_stack_use_after_return:
	.long 0
	.byte 190, 0xff, 0, 0
	.string "__AFL_SHM_ID"
	.popsection
	.pushsection .text.__rettoken_module_constructor,"axG",@progbits,__rettoken_this_module,comdat
	.weak __rettoken_module_constructor
	.hidden __rettoken_module_constructor
	.type __rettoken_module_constructor,@function
	.balign 16
__rettoken_module_constructor:
	.cfi_startproc
	lea __rettoken_this_module(%rip),%rdi
	jmp __rettoken_module
	.cfi_endproc
	.size __rettoken_module_constructor,.-__rettoken_module_constructor
	.popsection
	.pushsection .init_array.00001,"awG",@init_array,__rettoken_this_module,comdat
	.balign 8
	.quad __rettoken_module_constructor
	.popsection
	.pushsection .text.__rettoken_module_ready_constructor,"axG",@progbits,__rettoken_this_module,comdat
	.weak __rettoken_module_ready_constructor
	.hidden __rettoken_module_ready_constructor
	.type __rettoken_module_ready_constructor,@function
	.balign 16
__rettoken_module_ready_constructor:
	.cfi_startproc
	lea __rettoken_this_module(%rip),%rdi
	jmp __rettoken_module_ready
	.cfi_endproc
	.size __rettoken_module_ready_constructor,.-__rettoken_module_ready_constructor
	.popsection
	.pushsection .init_array.00100,"awG",@init_array,__rettoken_this_module,comdat
	.balign 8
	.quad __rettoken_module_ready_constructor
	.popsection
	.pushsection rettoken_units,"aR",@progbits
	.balign 4
	.long 1
	.popsection
	.pushsection .text.__rettoken_module,"axG",@progbits,__rettoken_module,comdat
	.weak __rettoken_module
	.hidden __rettoken_module
	.type __rettoken_module,@function
	.balign 16
__rettoken_module:
	.cfi_startproc
	.weak __rt1__rettoken_module
	cmpq $0,__rt1__rettoken_module@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__rettoken_module@GOTPCREL(%rip)
1:	xor %eax,%eax; ret
	.cfi_endproc
	.size __rettoken_module,.-__rettoken_module
	.popsection
	.pushsection .text.__rettoken_module_ready,"axG",@progbits,__rettoken_module_ready,comdat
	.weak __rettoken_module_ready
	.hidden __rettoken_module_ready
	.type __rettoken_module_ready,@function
	.balign 16
__rettoken_module_ready:
	.cfi_startproc
	.weak __rt1__rettoken_module_ready
	cmpq $0,__rt1__rettoken_module_ready@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__rettoken_module_ready@GOTPCREL(%rip)
1:	xor %eax,%eax; ret
	.cfi_endproc
	.size __rettoken_module_ready,.-__rettoken_module_ready
	.popsection
	.section	.note.GNU-stack,"",@progbits
