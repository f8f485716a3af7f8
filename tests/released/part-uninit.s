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
#APP
# 6 "part.c" 1
	incb .Lrettoken_edges0+0(%rip)
# 0 "" 2
#NO_APP
	movslq	%esi, %rsi
	addq	%rsi, %rdi
	movq	%rdi, %rax
	orq	$7, %rax
#APP
# 6 "part.c" 1
	cmpb $247, 0(%rax)
	je .Lrettoken_cold10
.Lrettoken_back10:
	.subsection 1
.Lrettoken_cold10:
	mov %r11, -16(%rsp)
	lea (%rdi), %r11
	call __rettoken_slow
	.byte 0xe9; .long .Lrettoken_back10 - . - 4
	.byte 0xa9; .long 65537
	.subsection 0
# 0 "" 2
#NO_APP
	movb	$1, (%rdi)
	ret
	.cfi_endproc
.LFE11:
	.size	poke, .-poke
	.pushsection rettoken_edges,"aw",@nobits
.Lrettoken_edges1:
	.zero 13
	.popsection
	.pushsection rettoken_checks,"",@progbits
	.zero 6
	.popsection
	.pushsection .rodata
	.balign 4
.Lrettoken_frame0:
	.long 88, 1, 32
	.long 48, 5, 9, 0, 37
	.string "part"
	.string "local"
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
.Lrettoken_step3:	.quad 389, 384
	.popsection
	.pushsection .rodata.cst16,"aM",@progbits,16
	.balign 16
.Lrettoken_step4:	.quad 251, 256
	.popsection
	.globl	part
	.type	part, @function
part:
.LASANPC12:
.LFB12:
	.cfi_startproc
	pushq	%r13
	.cfi_def_cfa_offset 16
	.cfi_offset 13, -16
	pushq	%r12
	.cfi_def_cfa_offset 24
	.cfi_offset 12, -24
	pushq	%rbp
	.cfi_def_cfa_offset 32
	.cfi_offset 6, -32
	pushq	%rbx
	.cfi_def_cfa_offset 40
	.cfi_offset 3, -40
	subq	$104, %rsp
	.cfi_def_cfa_offset 144
	movq	%rdi, %rbx
	movq	%rsp, %rdi
	movq	136(%rsp), %rax
#APP
# 8 "part.c" 1
	lea .Lrettoken_frame0(%rip), %r11
	mov %r11, (%rdi)
	mov %rax, 8(%rdi)
	movabs $0xf7f7f7f7f7f7f7f7, %r11
	mov %r11, 48(%rdi)
	mov %rdi, %r11
	shl $4, %r11
	add __rettoken_this_module(%rip), %r11
	movq %r11, %xmm0
	punpcklqdq %xmm0, %xmm0
	paddq .Lrettoken_step1(%rip), %xmm0
	movdqu %xmm0, 16(%rdi)
	paddq .Lrettoken_step2(%rip), %xmm0
	movdqu %xmm0, 32(%rdi)
	paddq .Lrettoken_step3(%rip), %xmm0
	movdqu %xmm0, 56(%rdi)
	paddq .Lrettoken_step4(%rip), %xmm0
	movdqu %xmm0, 72(%rdi)
	pxor %xmm0, %xmm0
	xor %r11d, %r11d
# 0 "" 2
#NO_APP
	call	__rettoken_fill_frame
#APP
# 9 "part.c" 1
	incb .Lrettoken_edges1+0(%rip)
# 0 "" 2
#NO_APP
	movl	$5, %edi
	call	malloc@PLT
	movq	%rax, %rbp
	leaq	1(%rbx), %rax
	orq	$7, %rax
#APP
# 10 "part.c" 1
	cmpb $247, 0(%rax)
	je .Lrettoken_cold45
.Lrettoken_back45:
	.subsection 1
.Lrettoken_cold45:
	mov %r11, -16(%rsp)
	lea 1(%rbx), %r11
	call __rettoken_slow
	.byte 0xe9; .long .Lrettoken_back45 - . - 4
	.byte 0xa9; .long 1
	.subsection 0
# 0 "" 2
# 10 "part.c" 1
	movzbl __rettoken_this_module+84(%rip), %eax
	xor 1(%rbx), %al
	je .Lrettoken_cold46
.Lrettoken_back46:
	.subsection 1
.Lrettoken_cold46:
	mov %r11, -16(%rsp)
	lea 1(%rbx), %r11
	call __rettoken_suspect
	.byte 0xe9; .long .Lrettoken_back46 - . - 4
	.byte 0xa9; .long 0
	.subsection 0
# 0 "" 2
#NO_APP
	movsbl	1(%rbx), %eax
	leal	-48(%rax), %r13d
	movq	%rbx, %r12
	orq	$7, %r12
#APP
# 11 "part.c" 1
	cmpb $247, 0(%r12)
	je .Lrettoken_cold51
.Lrettoken_back51:
	.subsection 1
.Lrettoken_cold51:
	mov %r11, -16(%rsp)
	lea (%rbx), %r11
	call __rettoken_slow
	.byte 0xe9; .long .Lrettoken_back51 - . - 4
	.byte 0xa9; .long 1
	.subsection 0
# 0 "" 2
# 11 "part.c" 1
	movzbl __rettoken_this_module+84(%rip), %eax
	xor (%rbx), %al
	je .Lrettoken_cold52
.Lrettoken_back52:
	.subsection 1
.Lrettoken_cold52:
	mov %r11, -16(%rsp)
	lea (%rbx), %r11
	call __rettoken_suspect
	.byte 0xe9; .long .Lrettoken_back52 - . - 4
	.byte 0xa9; .long 0
	.subsection 0
# 0 "" 2
#NO_APP
	cmpb	$104, (%rbx)
	je	.L3
#APP
# 8 "part.c" 1
	incb .Lrettoken_edges1+1(%rip)
# 0 "" 2
#NO_APP
.L4:
#APP
# 12 "part.c" 1
	cmpb $247, 0(%r12)
	je .Lrettoken_cold59
.Lrettoken_back59:
	.subsection 1
.Lrettoken_cold59:
	mov %r11, -16(%rsp)
	lea (%rbx), %r11
	call __rettoken_slow
	.byte 0xe9; .long .Lrettoken_back59 - . - 4
	.byte 0xa9; .long 1
	.subsection 0
# 0 "" 2
# 12 "part.c" 1
	movzbl __rettoken_this_module+84(%rip), %eax
	xor (%rbx), %al
	je .Lrettoken_cold60
.Lrettoken_back60:
	.subsection 1
.Lrettoken_cold60:
	mov %r11, -16(%rsp)
	lea (%rbx), %r11
	call __rettoken_suspect
	.byte 0xe9; .long .Lrettoken_back60 - . - 4
	.byte 0xa9; .long 0
	.subsection 0
# 0 "" 2
#NO_APP
	cmpb	$115, (%rbx)
	je	.L5
#APP
# 8 "part.c" 1
	incb .Lrettoken_edges1+3(%rip)
# 0 "" 2
#NO_APP
.L6:
#APP
# 13 "part.c" 1
	cmpb $247, 0(%r12)
	je .Lrettoken_cold67
.Lrettoken_back67:
	.subsection 1
.Lrettoken_cold67:
	mov %r11, -16(%rsp)
	lea (%rbx), %r11
	call __rettoken_slow
	.byte 0xe9; .long .Lrettoken_back67 - . - 4
	.byte 0xa9; .long 1
	.subsection 0
# 0 "" 2
# 13 "part.c" 1
	movzbl __rettoken_this_module+84(%rip), %eax
	xor (%rbx), %al
	je .Lrettoken_cold68
.Lrettoken_back68:
	.subsection 1
.Lrettoken_cold68:
	mov %r11, -16(%rsp)
	lea (%rbx), %r11
	call __rettoken_suspect
	.byte 0xe9; .long .Lrettoken_back68 - . - 4
	.byte 0xa9; .long 0
	.subsection 0
# 0 "" 2
#NO_APP
	cmpb	$103, (%rbx)
	je	.L7
#APP
# 8 "part.c" 1
	incb .Lrettoken_edges1+5(%rip)
# 0 "" 2
#NO_APP
.L8:
#APP
# 14 "part.c" 1
	cmpb $247, 0(%r12)
	je .Lrettoken_cold75
.Lrettoken_back75:
	.subsection 1
.Lrettoken_cold75:
	mov %r11, -16(%rsp)
	lea (%rbx), %r11
	call __rettoken_slow
	.byte 0xe9; .long .Lrettoken_back75 - . - 4
	.byte 0xa9; .long 4
	.subsection 0
# 0 "" 2
#NO_APP
	leaq	3(%rbx), %rax
	orq	$7, %rax
#APP
# 14 "part.c" 1
	cmpb $247, 0(%rax)
	je .Lrettoken_cold78
.Lrettoken_back78:
	.subsection 1
.Lrettoken_cold78:
	mov %r11, -16(%rsp)
	lea 3(%rbx), %r11
	call __rettoken_slow
	.byte 0xe9; .long .Lrettoken_back78 - . - 4
	.byte 0xa9; .long 772
	.subsection 0
# 0 "" 2
#NO_APP
	movl	(%rbx), %edx
#APP
# 14 "part.c" 1
	movzbl __rettoken_this_module+84(%rip), %eax
	xor (%rbx), %al
	je .Lrettoken_cold80
.Lrettoken_back80:
	.subsection 1
.Lrettoken_cold80:
	mov %r11, -16(%rsp)
	lea (%rbx), %r11
	call __rettoken_suspect
	.byte 0xe9; .long .Lrettoken_back80 - . - 4
	.byte 0xa9; .long 1
	.subsection 0
# 0 "" 2
# 14 "part.c" 1
	movzbl __rettoken_this_module+84(%rip), %eax
	xor 3(%rbx), %al
	je .Lrettoken_cold81
.Lrettoken_back81:
	.subsection 1
.Lrettoken_cold81:
	mov %r11, -16(%rsp)
	lea 3(%rbx), %r11
	call __rettoken_suspect
	.byte 0xe9; .long .Lrettoken_back81 - . - 4
	.byte 0xa9; .long 1
	.subsection 0
# 0 "" 2
#NO_APP
	movl	%edx, %eax
	xorl	$1145258561, %eax
	orl	$16777216, %eax
	cltq
#APP
# 14 "part.c" 1
	rep bsf %rax, %rax
	shr $3, %eax
	movzbl __rettoken_this_module+85(%rip), %ecx
	and %rcx, %rax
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
	movq	%rsp, %rax
#APP
# 16 "part.c" 1
	pxor %xmm0, %xmm0
	movdqu %xmm0, 16(%rax)
	movdqu %xmm0, 32(%rax)
	movdqu %xmm0, 56(%rax)
	movdqu %xmm0, 72(%rax)
# 0 "" 2
#NO_APP
	addq	$104, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 40
	popq	%rbx
	.cfi_restore 3
	.cfi_def_cfa_offset 32
	popq	%rbp
	.cfi_restore 6
	.cfi_def_cfa_offset 24
	popq	%r12
	.cfi_restore 12
	.cfi_def_cfa_offset 16
	popq	%r13
	.cfi_restore 13
	.cfi_def_cfa_offset 8
	ret
.L3:
	.cfi_restore_state
#APP
# 11 "part.c" 1
	incb .Lrettoken_edges1+2(%rip)
# 0 "" 2
#NO_APP
	movl	%r13d, %esi
	movq	%rbp, %rdi
	call	poke
	jmp	.L4
.L5:
#APP
# 12 "part.c" 1
	incb .Lrettoken_edges1+4(%rip)
# 0 "" 2
#NO_APP
	leaq	48(%rsp), %rdi
	movl	%r13d, %esi
	call	poke
	jmp	.L6
.L7:
#APP
# 13 "part.c" 1
	incb .Lrettoken_edges1+6(%rip)
# 0 "" 2
#NO_APP
	movl	%r13d, %esi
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
	.bss
	.align 32
	.type	global, @object
	.size	global, 5
global:
	.zero	64
	.section	.rodata.str1.1,"aMS",@progbits,1
.LC0:
	.string	"part.c"
	.section	.data.rel.local,"aw"
	.align 16
	.type	.LASANLOC1, @object
	.size	.LASANLOC1, 16
.LASANLOC1:
	.quad	.LC0
	.long	4
	.long	13
	.section	.rodata.str1.1
.LC1:
	.string	"global"
	.section	.data.rel.local
	.align 32
	.type	.LASAN0, @object
	.size	.LASAN0, 64
.LASAN0:
	.quad	global
	.quad	5
	.quad	64
	.quad	.LC1
	.quad	.LC0
	.quad	0
	.quad	.LASANLOC1
	.quad	0
	.text
	.type	_sub_D_00099_0, @function
_sub_D_00099_0:
.LFB13:
	.cfi_startproc
	ret
	.cfi_endproc
.LFE13:
	.size	_sub_D_00099_0, .-_sub_D_00099_0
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
	.hidden	__rettoken_fill_frame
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
	.weak __rettoken_probed.part
__rettoken_probed.part:
	.long 513
	.popsection
	.pushsection .text.__rettoken_fill_frame,"axG",@progbits,__rettoken_fill_frame,comdat
	.weak __rettoken_fill_frame
	.hidden __rettoken_fill_frame
	.type __rettoken_fill_frame,@function
	.balign 16
__rettoken_fill_frame:
	.cfi_startproc
	.weak __rt1__rettoken_fill_frame
	cmpq $0,__rt1__rettoken_fill_frame@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__rettoken_fill_frame@GOTPCREL(%rip)
1:	xor %eax,%eax; ret
	.cfi_endproc
	.size __rettoken_fill_frame,.-__rettoken_fill_frame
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
	.pushsection .text.__rettoken_slow,"axG",@progbits,__rettoken_slow,comdat
	.weak __rettoken_slow
	.hidden __rettoken_slow
	.type __rettoken_slow,@function
	.balign 16
__rettoken_slow:
	.cfi_startproc
	.weak __rt1__rettoken_slow
	cmpq $0,__rt1__rettoken_slow@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__rettoken_slow@GOTPCREL(%rip)
1:	mov -8(%rsp),%r11; ret
	.cfi_endproc
	.size __rettoken_slow,.-__rettoken_slow
	.popsection
	.pushsection .text.__rettoken_suspect,"axG",@progbits,__rettoken_suspect,comdat
	.weak __rettoken_suspect
	.hidden __rettoken_suspect
	.type __rettoken_suspect,@function
	.balign 16
__rettoken_suspect:
	.cfi_startproc
	.weak __rt1__rettoken_suspect
	cmpq $0,__rt1__rettoken_suspect@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__rettoken_suspect@GOTPCREL(%rip)
1:	mov -8(%rsp),%r11; ret
	.cfi_endproc
	.size __rettoken_suspect,.-__rettoken_suspect
	.popsection
	.section	.note.GNU-stack,"",@progbits
