#include "textflag.h"

// Columns compress to short literals and copies in an order that no CPU can predict,
// so both kinds take one path, which moves 32 bytes whatever their length. An
// element that begins within both slices ends within their padding.
//
//	SI, R8  the next tag, and the end of the elements    AX  that tag
//	DI, R9  the next byte of dst, and its end            R10 the start of dst
//	CX      the length    DX  the offset                 BX  where the bytes come from
TEXT ·snappyAVX2(SB), NOSPLIT, $0-57
	MOVQ    dst_base+0(FP), DI
	MOVQ    dst_len+8(FP), R9
	MOVQ    elements_base+24(FP), SI
	MOVQ    elements_len+32(FP), R8
	MOVQ    tags+48(FP), R11
	MOVQ    DI, R10
	ADDQ    DI, R9
	ADDQ    SI, R8
	MOVBLZX (SI), AX

element:
	MOVWLZX (R11)(AX*8), CX
	MOVWLZX 2(R11)(AX*8), R12
	MOVL    1(SI), DX
	ANDL    4(R11)(AX*8), DX
	ADDL    R12, DX
	MOVQ    DI, BX
	SUBQ    DX, BX
	CMPQ    BX, R10
	JCS     fail

	// Load the tag that follows a literal and the one that follows a copy, then choose.
	LEAQ    1(SI), R14
	MOVL    AX, R12
	SHRL    $2, R12
	ANDL    $3, AX
	MOVBLZX 2(SI)(R12*1), R13
	LEAQ    2(SI)(R12*1), R12
	LEAQ    1(SI)(AX*1), R15
	MOVBLZX 1(SI)(AX*1), AX
	CMOVLEQ R13, AX
	MOVQ    R15, SI
	CMOVQEQ R12, SI
	CMOVQEQ R14, BX
	CMOVLEQ CX, DX
	CMPL    CX, $32
	JHI     long
	CMPL    DX, CX
	JCS     overlap

short:
	VMOVDQU (BX), Y0
	VMOVDQU Y0, (DI)

advance:
	ADDQ CX, DI
	CMPQ SI, R8
	JCC  end
	CMPQ DI, R9
	JCS  element

fail:
	MOVB $0, ret+56(FP)
	VZEROUPPER
	RET

end:
	JNE   fail
	CMPQ  DI, R9
	SETEQ ret+56(FP)
	VZEROUPPER
	RET

long:
	CMPL CX, $64
	JHI  fail
	CMPQ BX, R14
	JNE  copy
	CMPL CX, $60
	JHI  counted

copy:
	CMPL DX, CX
	JCS  overlap

wide:
	VMOVDQU (BX), Y0
	VMOVDQU 32(BX), Y1
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	JMP     advance

	// A copy that reads its own output repeats a pattern, which each move doubles.
overlap:
	TESTL   DX, DX
	JZ      fail
	VMOVDQU (BX), Y0
	VMOVDQU Y0, (DI)
	CMPL    DX, $32
	JLS     doubled
	VMOVDQU 32(BX), Y0
	VMOVDQU Y0, 32(DI)

doubled:
	ADDQ DX, DI
	SUBL DX, CX
	ADDL DX, DX
	CMPL DX, CX
	JCS  overlap
	CMPL CX, $32
	JLS  short
	JMP  wide

	// A literal whose length follows its tag, in CX-60 bytes.
counted:
	MOVL (BX), DX
	LEAQ -60(BX)(CX*1), BX
	SUBL $60, CX
	SHLL $3, CX
	MOVL $1, R12
	SHLQ CX, R12
	DECQ R12
	ANDQ R12, DX
	LEAQ 1(DX), CX
	LEAQ (BX)(CX*1), SI
	LEAQ (DI)(CX*1), R12
	CMPQ SI, R8
	JHI  fail
	CMPQ R12, R9
	JHI  fail
	XORL DX, DX

literal:
	VMOVDQU (BX)(DX*1), Y0
	VMOVDQU 32(BX)(DX*1), Y1
	VMOVDQU Y0, (DI)(DX*1)
	VMOVDQU Y1, 32(DI)(DX*1)
	ADDQ    $64, DX
	CMPQ    DX, CX
	JCS     literal
	MOVBLZX (SI), AX
	JMP     advance
