/* The shim's MPI symbols. Each jumps through its slot in shim_slots, and asks shim_resolve where
 * to go while the slot is empty. Jumping leaves the arguments and the return address as they are,
 * so one stub serves every ABI. Nothing here needs a relocation, which keeps start-up cheap.
 *
 * A hidden symbol has only a non-default version, the first in shim.map. The loader binds a
 * program's references to such a symbol, but dlsym passes over it. */

#if defined(__x86_64__)

.macro STUB
        endbr64
        mov     shim_slots + 8 * slot(%rip), %r11
        test    %r11, %r11
        jz      1f
        jmp     *%r11
1:      mov     $slot, %r11d
        jmp     resolve
.endm

        .text
resolve:
        .cfi_startproc
.irp register, rdi, rsi, rdx, rcx, r8, r9, rax
        push    %\register
        .cfi_adjust_cfa_offset 8
.endr
        mov     %r11d, %edi
        mov     56(%rsp), %rsi
        call    shim_resolve
        mov     %rax, %r11
.irp register, rax, r9, r8, rcx, rdx, rsi, rdi
        pop     %\register
        .cfi_adjust_cfa_offset -8
.endr
        jmp     *%r11
        .cfi_endproc

#elif defined(__aarch64__)

.macro STUB
        hint    34 /* bti c */
        adrp    x16, shim_slots + 8 * slot
        ldr     x16, [x16, :lo12:shim_slots + 8 * slot]
        cbz     x16, 1f
        br      x16
1:      mov     w17, slot
        b       resolve
.endm

        .text
resolve:
        .cfi_startproc
        stp     x29, x30, [sp, -80]!
        .cfi_def_cfa_offset 80
        .cfi_offset x29, -80
        .cfi_offset x30, -72
        stp     x0, x1, [sp, 16]
        stp     x2, x3, [sp, 32]
        stp     x4, x5, [sp, 48]
        stp     x6, x7, [sp, 64]
        mov     w0, w17
        mov     x1, x30
        bl      shim_resolve
        mov     x16, x0
        ldp     x0, x1, [sp, 16]
        ldp     x2, x3, [sp, 32]
        ldp     x4, x5, [sp, 48]
        ldp     x6, x7, [sp, 64]
        ldp     x29, x30, [sp], 80
        .cfi_def_cfa_offset 0
        br      x16
        .cfi_endproc

#else
#error "mpiacct's shim is written for x86-64 and AArch64"
#endif

        .set    slot, 0

.macro SYMBOL name, hidden
        .p2align 5
.if \hidden
        .globl  hidden_\name
        .type   hidden_\name, %function
        .symver hidden_\name, \name@MPIACCT
hidden_\name:
.else
        .globl  \name
        .type   \name, %function
\name:
.endif
        STUB
        .set    slot, slot + 1
.endm

        .cfi_startproc
#define EXPORT(name, hidden) SYMBOL name, hidden; SYMBOL P##name, hidden
#include "pmpi/exports.inc"
        .cfi_endproc

        .section .note.GNU-stack, "", %progbits
