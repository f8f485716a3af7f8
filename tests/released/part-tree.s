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
	movl	$1, %esi
	movq	%rbx, %rdi
	call	__rettoken_write
	movb	$1, (%rbx)
	popq	%rbx
	.cfi_restore 3
	.cfi_def_cfa_offset 8
	ret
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
	.pushsection .rodata
	.balign 4
.Lrettoken_frame0:
	.long 88, 1, 32
	.long 48, 5, 9, 0, 37
	.string "part"
	.string "local"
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
	subq	$96, %rsp
	.cfi_def_cfa_offset 128
	movq	%rdi, %rbx
	movq	%rsp, %rdi
	movq	120(%rsp), %rax
#APP
# 8 "part.c" 1
	lea .Lrettoken_frame0(%rip), %r11
	mov %r11, (%rdi)
	mov %rax, 8(%rdi)
# 0 "" 2
#NO_APP
	call	__rettoken_frame_begin
#APP
# 9 "part.c" 1
	incb .Lrettoken_edges1+0(%rip)
# 0 "" 2
#NO_APP
	movl	$5, %edi
	call	malloc@PLT
	movq	%rax, %rbp
	leaq	1(%rbx), %rdi
	movl	$1, %esi
	call	__rettoken_read
	movsbl	1(%rbx), %eax
	leal	-48(%rax), %r12d
	movl	$1, %esi
	movq	%rbx, %rdi
	call	__rettoken_read
	cmpb	$104, (%rbx)
	je	.L4
#APP
# 8 "part.c" 1
	incb .Lrettoken_edges1+1(%rip)
# 0 "" 2
#NO_APP
.L5:
	movl	$1, %esi
	movq	%rbx, %rdi
	call	__rettoken_read
	cmpb	$115, (%rbx)
	je	.L6
#APP
# 8 "part.c" 1
	incb .Lrettoken_edges1+3(%rip)
# 0 "" 2
#NO_APP
.L7:
	movl	$1, %esi
	movq	%rbx, %rdi
	call	__rettoken_read
	cmpb	$103, (%rbx)
	je	.L8
#APP
# 8 "part.c" 1
	incb .Lrettoken_edges1+5(%rip)
# 0 "" 2
#NO_APP
.L9:
	movl	$4, %esi
	movq	%rbx, %rdi
	call	__rettoken_read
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
	je	.L12
#APP
# 15 "part.c" 1
	incb .Lrettoken_edges1+8(%rip)
# 0 "" 2
#NO_APP
	movq	%rbp, %rdi
	call	free@PLT
	movq	%rsp, %rdi
	movl	$88, %esi
	call	__rettoken_frame_end
	addq	$96, %rsp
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
.L4:
	.cfi_restore_state
#APP
# 11 "part.c" 1
	incb .Lrettoken_edges1+2(%rip)
# 0 "" 2
#NO_APP
	movl	%r12d, %esi
	movq	%rbp, %rdi
	call	poke
	jmp	.L5
.L6:
#APP
# 12 "part.c" 1
	incb .Lrettoken_edges1+4(%rip)
# 0 "" 2
#NO_APP
	leaq	48(%rsp), %rdi
	movl	%r12d, %esi
	call	poke
	jmp	.L7
.L8:
#APP
# 13 "part.c" 1
	incb .Lrettoken_edges1+6(%rip)
# 0 "" 2
#NO_APP
	movl	%r12d, %esi
	leaq	global(%rip), %rdi
	call	poke
	jmp	.L9
.L12:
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
	.hidden	__rettoken_frame_end
	.hidden	__rettoken_read
	.hidden	__rettoken_frame_begin
	.hidden	__rettoken_write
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
	.long 128
	.popsection
	.pushsection .text.__rettoken_frame_begin,"axG",@progbits,__rettoken_frame_begin,comdat
	.weak __rettoken_frame_begin
	.hidden __rettoken_frame_begin
	.type __rettoken_frame_begin,@function
	.balign 16
__rettoken_frame_begin:
	.cfi_startproc
	.weak __rt1__rettoken_frame_begin
	cmpq $0,__rt1__rettoken_frame_begin@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__rettoken_frame_begin@GOTPCREL(%rip)
1:	xor %eax,%eax; ret
	.cfi_endproc
	.size __rettoken_frame_begin,.-__rettoken_frame_begin
	.popsection
	.pushsection .text.__rettoken_frame_end,"axG",@progbits,__rettoken_frame_end,comdat
	.weak __rettoken_frame_end
	.hidden __rettoken_frame_end
	.type __rettoken_frame_end,@function
	.balign 16
__rettoken_frame_end:
	.cfi_startproc
	.weak __rt1__rettoken_frame_end
	cmpq $0,__rt1__rettoken_frame_end@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__rettoken_frame_end@GOTPCREL(%rip)
1:	xor %eax,%eax; ret
	.cfi_endproc
	.size __rettoken_frame_end,.-__rettoken_frame_end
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
	.pushsection .text.__rettoken_read,"axG",@progbits,__rettoken_read,comdat
	.weak __rettoken_read
	.hidden __rettoken_read
	.type __rettoken_read,@function
	.balign 16
__rettoken_read:
	.cfi_startproc
	.weak __rt1__rettoken_read
	cmpq $0,__rt1__rettoken_read@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__rettoken_read@GOTPCREL(%rip)
1:	xor %eax,%eax; ret
	.cfi_endproc
	.size __rettoken_read,.-__rettoken_read
	.popsection
	.pushsection .text.__rettoken_write,"axG",@progbits,__rettoken_write,comdat
	.weak __rettoken_write
	.hidden __rettoken_write
	.type __rettoken_write,@function
	.balign 16
__rettoken_write:
	.cfi_startproc
	.weak __rt1__rettoken_write
	cmpq $0,__rt1__rettoken_write@GOTPCREL(%rip)
	je 1f
	jmp *__rt1__rettoken_write@GOTPCREL(%rip)
1:	xor %eax,%eax; ret
	.cfi_endproc
	.size __rettoken_write,.-__rettoken_write
	.popsection
	.section	.note.GNU-stack,"",@progbits
