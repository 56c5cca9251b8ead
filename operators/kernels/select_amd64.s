#include "textflag.h"

// OUTSIDE sets the lanes of y whose value, at offset(SI), is outside the range.
#define OUTSIDE(SUB, GREATER, offset, y) \
	VMOVDQU offset(SI), y; \
	SUB     Y14, y, y;     \
	GREATER Y13, y, y

// GATHER adds one bit for each lane at offset(SI) to AX, from bit shift on.
#define GATHER(SUB, GREATER, SIGNS, offset, shift) \
	OUTSIDE(SUB, GREATER, offset, Y0); \
	SIGNS Y0, BX;                      \
	SHLL  $shift, BX;                  \
	ORL   BX, AX

// EMIT appends the rows of AX's low byte. It always stores eight, for which
// there is room, since no more rows have passed than have been tested.
#define EMIT \
	MOVBLZX   AX, BX;          \
	VPMOVZXBD (R11)(BX*8), Y0; \
	VPADDD    Y2, Y0, Y0;      \
	VMOVDQU   Y0, (DI);        \
	POPCNTL   BX, BX;          \
	LEAQ      (DI)(BX*4), DI;  \
	VPADDD    Y12, Y2, Y2;     \
	SHRL      $8, AX

// func selectRangeAVX2(out, values, nulls unsafe.Pointer, n, width int, bias, limit int64, flip int, table *[256][8]uint8) int
TEXT ·selectRangeAVX2(SB), NOSPLIT, $0-80
	MOVQ  out+0(FP), DI
	MOVQ  values+8(FP), SI
	MOVQ  nulls+16(FP), R8
	MOVQ  n+24(FP), R9
	MOVQ  width+32(FP), DX
	MOVQ  flip+56(FP), R10
	MOVQ  table+64(FP), R11
	XORQ  CX, CX // the block's first row
	TESTQ R9, R9
	JZ    done

	MOVL         $8, AX
	VMOVD        AX, X12
	VPBROADCASTD X12, Y12
	VPXOR        Y11, Y11, Y11
	MOVQ         bias+40(FP), AX
	MOVQ         limit+48(FP), BX
	VMOVQ        AX, X14
	VMOVQ        BX, X13
	CMPQ         DX, $2
	JB           setup8
	JE           setup16
	CMPQ         DX, $4
	JE           setup32
	VPBROADCASTQ X14, Y14
	VPBROADCASTQ X13, Y13

compare64:
	XORL AX, AX
	GATHER(VPSUBQ, VPCMPGTQ, VMOVMSKPD, 0, 0)
	GATHER(VPSUBQ, VPCMPGTQ, VMOVMSKPD, 32, 4)
	GATHER(VPSUBQ, VPCMPGTQ, VMOVMSKPD, 64, 8)
	GATHER(VPSUBQ, VPCMPGTQ, VMOVMSKPD, 96, 12)
	GATHER(VPSUBQ, VPCMPGTQ, VMOVMSKPD, 128, 16)
	GATHER(VPSUBQ, VPCMPGTQ, VMOVMSKPD, 160, 20)
	GATHER(VPSUBQ, VPCMPGTQ, VMOVMSKPD, 192, 24)
	GATHER(VPSUBQ, VPCMPGTQ, VMOVMSKPD, 224, 28)
	ADDQ $256, SI
	JMP  compared

setup32:
	VPBROADCASTD X14, Y14
	VPBROADCASTD X13, Y13

compare32:
	XORL AX, AX
	GATHER(VPSUBD, VPCMPGTD, VMOVMSKPS, 0, 0)
	GATHER(VPSUBD, VPCMPGTD, VMOVMSKPS, 32, 8)
	GATHER(VPSUBD, VPCMPGTD, VMOVMSKPS, 64, 16)
	GATHER(VPSUBD, VPCMPGTD, VMOVMSKPS, 96, 24)
	ADDQ $128, SI
	JMP  compared

setup16:
	VPBROADCASTW X14, Y14
	VPBROADCASTW X13, Y13

compare16:
	OUTSIDE(VPSUBW, VPCMPGTW, 0, Y0)
	OUTSIDE(VPSUBW, VPCMPGTW, 32, Y1)
	VPACKSSWB Y1, Y0, Y0
	VPERMQ    $0xd8, Y0, Y0 // packing interleaves the halves
	VPMOVMSKB Y0, AX
	ADDQ      $64, SI
	JMP       compared

setup8:
	VPBROADCASTB X14, Y14
	VPBROADCASTB X13, Y13

compare8:
	OUTSIDE(VPSUBB, VPCMPGTB, 0, Y0)
	VPMOVMSKB Y0, AX
	ADDQ      $32, SI

compared:
	XORL      R10, AX
	TESTQ     R8, R8
	JZ        emit
	VPCMPEQB  (R8)(CX*1), Y11, Y0
	VPMOVMSKB Y0, BX
	ANDL      BX, AX

emit:
	TESTL        AX, AX
	JZ           next
	VMOVD        CX, X2
	VPBROADCASTD X2, Y2
	EMIT
	EMIT
	EMIT
	EMIT

next:
	ADDQ $32, CX
	CMPQ CX, R9
	JAE  finish
	CMPQ DX, $2
	JB   compare8
	JE   compare16
	CMPQ DX, $4
	JE   compare32
	JMP  compare64

finish:
	VZEROUPPER

done:
	SUBQ out+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+72(FP)
	RET

// func findPairAVX2(text []byte, first, last byte, gap int) int
TEXT ·findPairAVX2(SB), NOSPLIT, $0-48
	MOVQ  text_base+0(FP), SI
	MOVQ  text_len+8(FP), R9
	MOVQ  gap+32(FP), DI
	ADDQ  SI, DI
	XORQ  CX, CX
	TESTQ R9, R9
	JZ    done

	LEAQ         first+24(FP), AX
	VPBROADCASTB (AX), Y2
	LEAQ         last+25(FP), AX
	VPBROADCASTB (AX), Y3

loop:
	VPCMPEQB  (SI)(CX*1), Y2, Y0
	VPCMPEQB  (DI)(CX*1), Y3, Y1
	VPAND     Y0, Y1, Y0
	VPMOVMSKB Y0, AX
	TESTL     AX, AX
	JNZ       found
	ADDQ      $32, CX
	CMPQ      CX, R9
	JB        loop
	JMP       finish

found:
	BSFL AX, AX
	ADDQ AX, CX

finish:
	VZEROUPPER

done:
	MOVQ CX, ret+40(FP)
	RET
