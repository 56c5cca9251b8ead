#include "textflag.h"

// Columns compress to short literals and copies in an order that no CPU can predict, and each
// tag must be loaded before the next can be found. So a step takes a copy together with any
// literal before it, with no branch between them, and moves 16 and 32 bytes whatever their lengths.
// A step that begins within both slices ends within their padding.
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
	MOVQ    $-2, R15
	MOVBLZX (SI), AX

step:
	// The copy's tag is R12+2 bytes on: R12 is the literal's length less one, or else -2.
	MOVL    AX, R12
	SHRL    $2, R12
	LEAL    1(R12), CX
	ANDL    $3, AX
	CMOVQNE R15, R12
	MOVL    $0, DX
	CMOVLNE DX, CX
	CMPL    CX, $16
	JHI     literal
	VMOVDQU 1(SI), X0
	VMOVDQU X0, (DI)
	ADDQ    CX, DI

	// Load the tag that follows each size of copy, then choose.
	MOVBLZX 2(SI)(R12*1), R13
	MOVBLZX 4(SI)(R12*1), AX
	MOVBLZX 5(SI)(R12*1), R14
	LEAQ    2(SI)(R12*1), SI
	TESTL   $2, R13
	CMOVLNE R14, AX
	CMPQ    SI, R8
	JCC     end

	MOVWLZX 1(SI), DX
	ANDL    4(R11)(R13*8), DX
	MOVWLZX 2(R11)(R13*8), R12
	MOVWLZX (R11)(R13*8), CX
	ADDL    R12, DX
	ANDL    $3, R13
	LEAQ    1(SI)(R13*1), SI
	MOVQ    DI, BX
	SUBQ    DX, BX
	CMPQ    BX, R10
	JCS     fail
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
	JCS  step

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
	JHI  notCopy
	CMPL DX, CX
	JCS  overlap

wide:
	VMOVDQU (BX), Y0
	VMOVDQU 32(BX), Y1

store:
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	JMP     advance

	// One literal may follow another, and then begins the next step.
notCopy:
	TESTL   R13, R13
	JNZ     fail
	DECQ    SI
	MOVBLZX (SI), AX
	XORL    CX, CX
	JMP     advance

	// A copy that reads its own output repeats a pattern. Most often that is one value.
overlap:
	CMPL         DX, $8
	JNE          double
	VPBROADCASTQ (BX), Y0
	VMOVDQA      Y0, Y1
	JMP          store

	// Each move doubles the pattern.
double:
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
	JCS  double
	CMPL CX, $32
	JLS  short
	JMP  wide

	// A long literal. If CX is above 60, its length follows its tag in CX-60 bytes.
literal:
	LEAQ 1(SI), BX
	CMPL CX, $60
	JLS  counted
	MOVL (BX), DX
	LEAQ -60(BX)(CX*1), BX
	SUBL $60, CX
	SHLL $3, CX
	MOVL $1, R12
	SHLQ CX, R12
	DECQ R12
	ANDQ R12, DX
	LEAQ 1(DX), CX

counted:
	LEAQ (BX)(CX*1), SI
	LEAQ (DI)(CX*1), R12
	CMPQ SI, R8
	JHI  fail
	CMPQ R12, R9
	JHI  fail
	XORL DX, DX

move:
	VMOVDQU (BX)(DX*1), Y0
	VMOVDQU 32(BX)(DX*1), Y1
	VMOVDQU Y0, (DI)(DX*1)
	VMOVDQU Y1, 32(DI)(DX*1)
	ADDQ    $64, DX
	CMPQ    DX, CX
	JCS     move
	MOVBLZX (SI), AX
	JMP     advance
