	.file	"part.c"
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
	.zero 1
	.popsection
	.type	poke, @function
poke:
.LASANPC11:
.LFB11:
	.cfi_startproc
#APP
# 6 "part.c" 1
	incb .Lrettoken_edges0+0(%rip)
# 0 "" 2
#NO_APP
	movslq	%esi, %rsi
	movb	$1, (%rdi,%rsi)
	ret
	.cfi_endproc
.LFE11:
	.size	poke, .-poke
	.pushsection rettoken_edges,"aw",@nobits
.Lrettoken_edges1:
	.zero 13
	.popsection
	.globl	part
	.type	part, @function
part:
.LASANPC12:
.LFB12:
	.cfi_startproc
	pushq	%r12
	.cfi_def_cfa_offset 16
	.cfi_offset 12, -16
	pushq	%rbp
	.cfi_def_cfa_offset 24
	.cfi_offset 6, -24
	pushq	%rbx
	.cfi_def_cfa_offset 32
	.cfi_offset 3, -32
	subq	$16, %rsp
	.cfi_def_cfa_offset 48
	movq	%rdi, %rbx
#APP
# 9 "part.c" 1
	incb .Lrettoken_edges1+0(%rip)
# 0 "" 2
#NO_APP
	movl	$5, %edi
	call	malloc@PLT
	movq	%rax, %rbp
	movsbl	1(%rbx), %eax
	leal	-48(%rax), %r12d
	cmpb	$104, (%rbx)
	je	.L3
#APP
# 8 "part.c" 1
	incb .Lrettoken_edges1+1(%rip)
# 0 "" 2
#NO_APP
.L4:
	cmpb	$115, (%rbx)
	je	.L5
#APP
# 8 "part.c" 1
	incb .Lrettoken_edges1+3(%rip)
# 0 "" 2
#NO_APP
.L6:
	cmpb	$103, (%rbx)
	je	.L7
#APP
# 8 "part.c" 1
	incb .Lrettoken_edges1+5(%rip)
# 0 "" 2
#NO_APP
.L8:
	movl	(%rbx), %edx
	movl	%edx, %eax
	xorl	$1145258561, %eax
	orl	$16777216, %eax
	cltq
#APP
# 14 "part.c" 1
	rep bsf %rax, %rax
	shr $3, %eax
	lea .Lrettoken_edges1+9(%rip), %rcx
	movb $1, (%rcx,%rax)
# 0 "" 2
#NO_APP
	cmpl	$1145258561, %edx
	je	.L11
#APP
# 15 "part.c" 1
	incb .Lrettoken_edges1+8(%rip)
# 0 "" 2
#NO_APP
	movq	%rbp, %rdi
	call	free@PLT
	addq	$16, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 32
	popq	%rbx
	.cfi_restore 3
	.cfi_def_cfa_offset 24
	popq	%rbp
	.cfi_restore 6
	.cfi_def_cfa_offset 16
	popq	%r12
	.cfi_restore 12
	.cfi_def_cfa_offset 8
	ret
.L3:
	.cfi_restore_state
#APP
# 11 "part.c" 1
	incb .Lrettoken_edges1+2(%rip)
# 0 "" 2
#NO_APP
	movl	%r12d, %esi
	movq	%rbp, %rdi
	call	poke
	jmp	.L4
.L5:
#APP
# 12 "part.c" 1
	incb .Lrettoken_edges1+4(%rip)
# 0 "" 2
#NO_APP
	leaq	8(%rsp), %rdi
	movl	%r12d, %esi
	call	poke
	jmp	.L6
.L7:
#APP
# 13 "part.c" 1
	incb .Lrettoken_edges1+6(%rip)
# 0 "" 2
#NO_APP
	movl	%r12d, %esi
	leaq	global(%rip), %rdi
	call	poke
	jmp	.L8
.L11:
#APP
# 14 "part.c" 1
	incb .Lrettoken_edges1+7(%rip)
# 0 "" 2
#NO_APP
	call	abort@PLT
	.cfi_endproc
.LFE12:
	.size	part, .-part
	.local	global
	.comm	global,5,1
	.type	_sub_I_00099_0, @function
_sub_I_00099_0:
.LFB13:
	.cfi_startproc
	ret
	.cfi_endproc
.LFE13:
	.size	_sub_I_00099_0, .-_sub_I_00099_0
	.section	.init_array.00099,"aw"
	.align 8
	.quad	_sub_I_00099_0
	.pushsection rettoken_words,"aR",@progbits
	.byte 4
	.byte 65
	.byte 66
	.byte 67
	.byte 68
	.byte 4
	.byte 68
	.byte 67
	.byte 66
	.byte 65
	.popsection
	.pushsection rettoken_shape,"aR",@progbits
	.quad 0x9ee63c92db335106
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
	.long 0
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
