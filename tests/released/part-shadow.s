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
	.pushsection rettoken_checks,"",@progbits
	.zero 1
	.popsection
	.type	poke, @function
poke:
.LASANPC11:
.LFB11:
	.cfi_startproc
	pushq	%rbx
	.cfi_def_cfa_offset 16
	.cfi_offset 3, -16
#APP
# 6 "part.c" 1
	incb .Lrettoken_edges0+0(%rip)
# 0 "" 2
#NO_APP
	movslq	%esi, %rsi
	leaq	(%rdi,%rsi), %rbx
	movq	%rbx, %rax
	shrq	$3, %rax
	movzbl	2147450880(%rax), %eax
	movq	%rbx, %rdx
	andl	$7, %edx
	cmpb	%dl, %al
	jg	.L2
	testb	%al, %al
	jne	.L4
.L2:
	movb	$1, (%rbx)
	popq	%rbx
	.cfi_remember_state
	.cfi_restore 3
	.cfi_def_cfa_offset 8
	ret
.L4:
	.cfi_restore_state
	movq	%rbx, %rdi
	call	__asan_report_store1_noabort@PLT
	jmp	.L2
	.cfi_endproc
.LFE11:
	.size	poke, .-poke
	.pushsection rettoken_edges,"aw",@nobits
.Lrettoken_edges1:
	.zero 13
	.popsection
	.pushsection rettoken_checks,"",@progbits
	.zero 5
	.popsection
	.globl	__asan_stack_malloc_0
	.section	.rodata.str1.1,"aMS",@progbits,1
.LC0:
	.string	"1 32 5 7 local:9"
	.text
	.globl	part
	.type	part, @function
part:
.LASANPC12:
.LFB12:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$88, %rsp
	.cfi_def_cfa_offset 144
	movq	%rdi, %rbx
	leaq	16(%rsp), %rbp
	movq	%rbp, %r14
	movq	__asan_option_detect_stack_use_after_return@GOTPCREL(%rip), %rax
	cmpl	$0, (%rax)
	jne	.L22
.L5:
	leaq	64(%rbp), %r15
	movq	$1102416563, 0(%rbp)
	leaq	.LC0(%rip), %rax
	movq	%rax, 8(%rbp)
	leaq	.LASANPC12(%rip), %rax
	movq	%rax, 16(%rbp)
	movq	%rbp, %r12
	shrq	$3, %r12
	movl	$-235802127, 2147450880(%r12)
	movl	$-202116347, 2147450884(%r12)
#APP
# 9 "part.c" 1
	incb .Lrettoken_edges1+0(%rip)
# 0 "" 2
#NO_APP
	movl	$5, %edi
	call	malloc@PLT
	movq	%rax, 8(%rsp)
	leaq	1(%rbx), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	movzbl	2147450880(%rax), %eax
	movq	%rdi, %rdx
	andl	$7, %edx
	cmpb	%dl, %al
	jg	.L9
	testb	%al, %al
	jne	.L23
.L9:
	movsbl	1(%rbx), %r13d
	subl	$48, %r13d
	movq	%rbx, %rax
	shrq	$3, %rax
	movzbl	2147450880(%rax), %eax
	movq	%rbx, %rdx
	andl	$7, %edx
	cmpb	%dl, %al
	jg	.L10
	testb	%al, %al
	jne	.L24
.L10:
	cmpb	$104, (%rbx)
	je	.L11
#APP
# 8 "part.c" 1
	incb .Lrettoken_edges1+1(%rip)
# 0 "" 2
#NO_APP
.L12:
	movq	%rbx, %rax
	shrq	$3, %rax
	movzbl	2147450880(%rax), %eax
	movq	%rbx, %rdx
	andl	$7, %edx
	cmpb	%dl, %al
	jg	.L13
	testb	%al, %al
	jne	.L25
.L13:
	cmpb	$115, (%rbx)
	je	.L14
#APP
# 8 "part.c" 1
	incb .Lrettoken_edges1+3(%rip)
# 0 "" 2
#NO_APP
.L15:
	movq	%rbx, %rax
	shrq	$3, %rax
	movzbl	2147450880(%rax), %eax
	movq	%rbx, %rdx
	andl	$7, %edx
	cmpb	%dl, %al
	jg	.L16
	testb	%al, %al
	jne	.L26
.L16:
	cmpb	$103, (%rbx)
	je	.L17
#APP
# 8 "part.c" 1
	incb .Lrettoken_edges1+5(%rip)
# 0 "" 2
#NO_APP
.L18:
	movq	%rbx, %rax
	shrq	$3, %rax
	movzbl	2147450880(%rax), %edx
	movq	%rbx, %rax
	andl	$7, %eax
	addl	$3, %eax
	cmpb	%dl, %al
	jl	.L19
	testb	%dl, %dl
	jne	.L27
.L19:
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
	je	.L28
#APP
# 15 "part.c" 1
	incb .Lrettoken_edges1+8(%rip)
# 0 "" 2
#NO_APP
	movq	8(%rsp), %rdi
	call	free@PLT
	cmpq	%rbp, %r14
	jne	.L29
	movq	$0, 2147450880(%r12)
.L7:
	addq	$88, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_restore 3
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_restore 6
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_restore 12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_restore 13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_restore 14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_restore 15
	.cfi_def_cfa_offset 8
	ret
.L22:
	.cfi_restore_state
	movl	$64, %edi
	call	__asan_stack_malloc_0@PLT
	testq	%rax, %rax
	cmovne	%rax, %rbp
	jmp	.L5
.L23:
	call	__asan_report_load1_noabort@PLT
	jmp	.L9
.L24:
	movq	%rbx, %rdi
	call	__asan_report_load1_noabort@PLT
	jmp	.L10
.L11:
#APP
# 11 "part.c" 1
	incb .Lrettoken_edges1+2(%rip)
# 0 "" 2
#NO_APP
	movl	%r13d, %esi
	movq	8(%rsp), %rdi
	call	poke
	jmp	.L12
.L25:
	movq	%rbx, %rdi
	call	__asan_report_load1_noabort@PLT
	jmp	.L13
.L14:
#APP
# 12 "part.c" 1
	incb .Lrettoken_edges1+4(%rip)
# 0 "" 2
#NO_APP
	leaq	-32(%r15), %rdi
	movl	%r13d, %esi
	call	poke
	jmp	.L15
.L26:
	movq	%rbx, %rdi
	call	__asan_report_load1_noabort@PLT
	jmp	.L16
.L17:
#APP
# 13 "part.c" 1
	incb .Lrettoken_edges1+6(%rip)
# 0 "" 2
#NO_APP
	movl	%r13d, %esi
	leaq	global(%rip), %rdi
	call	poke
	jmp	.L18
.L27:
	movq	%rbx, %rdi
	call	__asan_report_load4_noabort@PLT
	jmp	.L19
.L28:
#APP
# 14 "part.c" 1
	incb .Lrettoken_edges1+7(%rip)
# 0 "" 2
#NO_APP
	call	__asan_handle_no_return@PLT
	call	abort@PLT
.L29:
	movq	$1172321806, 0(%rbp)
	movabsq	$-723401728380766731, %rax
	movq	%rax, 2147450880(%r12)
	movq	56(%rbp), %rax
	movb	$0, (%rax)
	jmp	.L7
	.cfi_endproc
.LFE12:
	.size	part, .-part
	.bss
	.align 32
	.type	global, @object
	.size	global, 5
global:
	.zero	64
	.section	.rodata.str1.1
.LC1:
	.string	"part.c"
	.section	.data.rel.local,"aw"
	.align 16
	.type	.LASANLOC1, @object
	.size	.LASANLOC1, 16
.LASANLOC1:
	.quad	.LC1
	.long	4
	.long	13
	.section	.rodata.str1.1
.LC2:
	.string	"global"
	.section	.data.rel.local
	.align 32
	.type	.LASAN0, @object
	.size	.LASAN0, 64
.LASAN0:
	.quad	global
	.quad	5
	.quad	64
	.quad	.LC2
	.quad	.LC1
	.quad	0
	.quad	.LASANLOC1
	.quad	0
	.text
	.type	_sub_D_00099_0, @function
_sub_D_00099_0:
.LFB13:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	leaq	.LASAN0(%rip), %rdi
	call	__rettoken_globals_end
	addq	$8, %rsp
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE13:
	.size	_sub_D_00099_0, .-_sub_D_00099_0
	.section	.fini_array.00099,"aw"
	.align 8
	.quad	_sub_D_00099_0
	.text
	.type	_sub_I_00099_1, @function
_sub_I_00099_1:
.LFB14:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	movl	$1, %esi
	leaq	.LASAN0(%rip), %rdi
	call	__rettoken_globals
	addq	$8, %rsp
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE14:
	.size	_sub_I_00099_1, .-_sub_I_00099_1
	.section	.init_array.00099,"aw"
	.align 8
	.quad	_sub_I_00099_1
	.hidden	__rettoken_globals
	.hidden	__rettoken_globals_end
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
	.weak __rt1__rettoken_module
	.pushsection .text.__rettoken_empty_shadow,"axG",@progbits,__rettoken_empty_shadow,comdat
	.weak __rettoken_empty_shadow
	.hidden __rettoken_empty_shadow
	.type __rettoken_empty_shadow,@function
	.balign 16
__rettoken_empty_shadow:
	.cfi_startproc
	cmpq $0,__rt1__rettoken_module@GOTPCREL(%rip)
	jne 1f
	mov $9,%eax; mov $2147450880,%edi; movabs $1<<44,%rsi
	mov $3,%edx; mov $1064994,%r10d; or $-1,%r8; xor %r9d,%r9d
	syscall
1:	ret
	.cfi_endproc
	.size __rettoken_empty_shadow,.-__rettoken_empty_shadow
	.popsection
	.pushsection .init_array.00001,"awG",@init_array,__rettoken_empty_shadow,comdat
	.balign 8
	.quad __rettoken_empty_shadow
	.popsection
	.pushsection rettoken_units,"aR",@progbits
	.balign 4
	.long 64
	.popsection
	.pushsection .text.__asan_handle_no_return,"axG",@progbits,__asan_handle_no_return,comdat
	.weak __asan_handle_no_return
	.hidden __asan_handle_no_return
	.type __asan_handle_no_return,@function
	.balign 16
__asan_handle_no_return:
	.cfi_startproc
	.weak __rt1__asan_handle_no_return
	cmpq $0,__rt1__asan_handle_no_return@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__asan_handle_no_return@GOTPCREL(%rip)
1:	xor %eax,%eax; ret
	.cfi_endproc
	.size __asan_handle_no_return,.-__asan_handle_no_return
	.popsection
	.pushsection .text.__asan_report_load1_noabort,"axG",@progbits,__asan_report_load1_noabort,comdat
	.weak __asan_report_load1_noabort
	.hidden __asan_report_load1_noabort
	.type __asan_report_load1_noabort,@function
	.balign 16
__asan_report_load1_noabort:
	.cfi_startproc
	.weak __rt1__asan_report_load1_noabort
	cmpq $0,__rt1__asan_report_load1_noabort@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__asan_report_load1_noabort@GOTPCREL(%rip)
1:	xor %eax,%eax; ret
	.cfi_endproc
	.size __asan_report_load1_noabort,.-__asan_report_load1_noabort
	.popsection
	.pushsection .text.__asan_report_load4_noabort,"axG",@progbits,__asan_report_load4_noabort,comdat
	.weak __asan_report_load4_noabort
	.hidden __asan_report_load4_noabort
	.type __asan_report_load4_noabort,@function
	.balign 16
__asan_report_load4_noabort:
	.cfi_startproc
	.weak __rt1__asan_report_load4_noabort
	cmpq $0,__rt1__asan_report_load4_noabort@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__asan_report_load4_noabort@GOTPCREL(%rip)
1:	xor %eax,%eax; ret
	.cfi_endproc
	.size __asan_report_load4_noabort,.-__asan_report_load4_noabort
	.popsection
	.pushsection .text.__asan_report_store1_noabort,"axG",@progbits,__asan_report_store1_noabort,comdat
	.weak __asan_report_store1_noabort
	.hidden __asan_report_store1_noabort
	.type __asan_report_store1_noabort,@function
	.balign 16
__asan_report_store1_noabort:
	.cfi_startproc
	.weak __rt1__asan_report_store1_noabort
	cmpq $0,__rt1__asan_report_store1_noabort@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__asan_report_store1_noabort@GOTPCREL(%rip)
1:	xor %eax,%eax; ret
	.cfi_endproc
	.size __asan_report_store1_noabort,.-__asan_report_store1_noabort
	.popsection
	.pushsection .text.__asan_stack_malloc_0,"axG",@progbits,__asan_stack_malloc_0,comdat
	.weak __asan_stack_malloc_0
	.hidden __asan_stack_malloc_0
	.type __asan_stack_malloc_0,@function
	.balign 16
__asan_stack_malloc_0:
	.cfi_startproc
	.weak __rt1__asan_stack_malloc_0
	cmpq $0,__rt1__asan_stack_malloc_0@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__asan_stack_malloc_0@GOTPCREL(%rip)
1:	xor %eax,%eax; ret
	.cfi_endproc
	.size __asan_stack_malloc_0,.-__asan_stack_malloc_0
	.popsection
	.pushsection .text.__rettoken_globals,"axG",@progbits,__rettoken_globals,comdat
	.weak __rettoken_globals
	.hidden __rettoken_globals
	.type __rettoken_globals,@function
	.balign 16
__rettoken_globals:
	.cfi_startproc
	.weak __rt1__rettoken_globals
	cmpq $0,__rt1__rettoken_globals@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__rettoken_globals@GOTPCREL(%rip)
1:	xor %eax,%eax; ret
	.cfi_endproc
	.size __rettoken_globals,.-__rettoken_globals
	.popsection
	.pushsection .text.__rettoken_globals_end,"axG",@progbits,__rettoken_globals_end,comdat
	.weak __rettoken_globals_end
	.hidden __rettoken_globals_end
	.type __rettoken_globals_end,@function
	.balign 16
__rettoken_globals_end:
	.cfi_startproc
	.weak __rt1__rettoken_globals_end
	cmpq $0,__rt1__rettoken_globals_end@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__rettoken_globals_end@GOTPCREL(%rip)
1:	xor %eax,%eax; ret
	.cfi_endproc
	.size __rettoken_globals_end,.-__rettoken_globals_end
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
