#include "textflag.h"

// It stops early where a load of eight values would pass the end of src.
TEXT ·expandAVX2(SB), NOSPLIT, $0-88
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         src_base+24(FP), SI
	MOVQ         src_len+32(FP), R8
	MOVQ         valid+48(FP), R9
	MOVQ         ranks+56(FP), R10
	MOVL         fill+64(FP), AX
	VMOVD        AX, X2
	VPBROADCASTD X2, Y2
	SUBQ         $8, R8
	XORQ         AX, AX // values written
	XORQ         BX, BX // values read

loop:
	CMPQ      BX, R8
	JGT       end
	MOVBLZX   (R9), DX
	VPMOVSXBD (R10)(DX*8), Y0
	VPERMD    (SI)(BX*4), Y0, Y1
	VBLENDVPS Y0, Y2, Y1, Y1
	VMOVDQU   Y1, (DI)(AX*4)
	POPCNTL   DX, DX
	ADDQ      DX, BX
	INCQ      R9
	ADDQ      $8, AX
	CMPQ      AX, CX
	JLT       loop

end:
	MOVQ AX, done+72(FP)
	MOVQ BX, used+80(FP)
	VZEROUPPER
	RET

TEXT ·greatestAVX2(SB), NOSPLIT, $0-28
	MOVQ  values_base+0(FP), SI
	MOVQ  values_len+8(FP), CX
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1

loop:
	VPMAXUD (SI), Y0, Y0
	VPMAXUD 32(SI), Y1, Y1
	ADDQ    $64, SI
	SUBQ    $16, CX
	JNZ     loop

	VPMAXUD      Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPMAXUD      X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPMAXUD      X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VPMAXUD      X1, X0, X0
	VMOVD        X0, AX
	MOVL         AX, ret+24(FP)
	VZEROUPPER
	RET

TEXT ·bitChangesAVX2(SB), NOSPLIT, $0-32
	MOVQ  data_base+0(FP), SI
	MOVQ  data_len+8(FP), CX
	VPXOR Y0, Y0, Y0

loop:
	VMOVDQU (SI), Y1
	VMOVDQU 32(SI), Y2
	VPADDQ  Y1, Y1, Y3
	VPADDQ  Y2, Y2, Y4
	VPXOR   Y3, Y1, Y1
	VPXOR   Y4, Y2, Y2
	VPOR    Y2, Y1, Y1
	VPOR    Y1, Y0, Y0
	ADDQ    $64, SI
	SUBQ    $64, CX
	JNZ     loop

	VEXTRACTI128 $1, Y0, X1
	VPOR         X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPOR         X1, X0, X0
	VMOVQ        X0, AX
	MOVQ         AX, ret+24(FP)
	VZEROUPPER
	RET

TEXT ·halveAVX2(SB), NOSPLIT, $0-40
	MOVQ         dst+0(FP), DI
	MOVQ         src_base+8(FP), SI
	MOVQ         src_len+16(FP), CX
	MOVQ         shuffle+32(FP), AX
	VPBROADCASTQ (AX), Y2

loop:
	VMOVDQU     (SI), Y0
	VMOVDQU     32(SI), Y1
	VPSHUFB     Y2, Y0, Y0
	VPSHUFB     Y2, Y1, Y1
	VPUNPCKLQDQ Y1, Y0, Y0
	VPERMQ      $0xd8, Y0, Y0
	VMOVDQU     Y0, (DI)
	ADDQ        $64, SI
	ADDQ        $32, DI
	SUBQ        $64, CX
	JNZ         loop
	VZEROUPPER
	RET

#define SPLAT(x, y) VMOVD AX, x; VPBROADCASTD x, y

// The branches on width and words go the same way all through a call.
TEXT ·membersAVX2(SB), NOSPLIT, $0-72
	MOVQ out+0(FP), DI
	MOVQ values+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ width+24(FP), R8
	MOVQ words+32(FP), R9
	MOVQ lanes+40(FP), R10
	MOVL least+48(FP), AX
	SPLAT(X8, Y8)
	MOVL beyond+52(FP), AX
	SPLAT(X9, Y9)
	MOVL first+56(FP), AX
	SPLAT(X10, Y10)
	MOVL $8, AX
	SPLAT(X11, Y11)
	MOVL $31, AX
	SPLAT(X12, Y12)
	XORQ BX, BX

loop:
	CMPQ    R8, $2
	JLE     narrow
	VMOVDQU (SI), Y0

test:
	VPSUBD    Y8, Y0, Y0
	VPMINUD   Y9, Y0, Y0
	VPCMPEQD  Y9, Y0, Y1
	VMOVMSKPS Y1, DX
	XORL      $255, DX // the lanes in range
	TESTQ     R9, R9
	JZ        keep

	VPSRLD     $5, Y0, Y1
	VPCMPEQD   Y2, Y2, Y2
	VPXOR      Y3, Y3, Y3
	VPGATHERDD Y2, (R9)(Y1*4), Y3
	VPANDN     Y12, Y0, Y0
	VPSLLVD    Y0, Y3, Y3 // each lane's bit becomes its sign
	VMOVMSKPS  Y3, DX

keep:
	VPMOVZXBD (R10)(DX*8), Y0
	VPADDD    Y10, Y0, Y0
	VMOVDQU   Y0, (DI)(BX*4)
	POPCNTL   DX, DX
	ADDQ      DX, BX
	VPADDD    Y11, Y10, Y10
	LEAQ      (SI)(R8*8), SI
	SUBQ      $8, CX
	JNZ       loop

	MOVQ BX, ret+64(FP)
	VZEROUPPER
	RET

narrow:
	JLT       bytes
	VPMOVSXWD (SI), Y0
	JMP       test

bytes:
	VPMOVSXBD (SI), Y0
	JMP       test
