#include "textflag.h"

// EACH runs body for CX from 0 to R9, which is not 0, and returns.
#define EACH(label, step, body) \
	XORQ CX, CX;    \
label:              \
	body;           \
	ADDQ $step, CX; \
	CMPQ CX, R9;    \
	JB   label;     \
	VZEROUPPER;     \
	RET

// UNLESS_EMPTY returns if R9 is 0.
#define UNLESS_EMPTY \
	TESTQ R9, R9; \
	JNZ   2(PC);  \
	RET

// OPERANDS loads those of func(out, a, b []T) int, which returns len(out).
#define OPERANDS \
	MOVQ out_base+0(FP), DI; \
	MOVQ out_len+8(FP), R9;  \
	MOVQ a_base+24(FP), SI;  \
	MOVQ b_base+48(FP), DX

#define BINARY(OP, scale) \
	VMOVDQU (SI)(CX*scale), Y0;     \
	OP      (DX)(CX*scale), Y0, Y0; \
	VMOVDQU Y0, (DI)(CX*scale)

// PRODUCT multiplies Y0 by Y1 from their 32-bit halves, as AVX2 has no 64-bit product.
#define PRODUCT \
	VPSRLQ   $32, Y0, Y2; \
	VPSRLQ   $32, Y1, Y3; \
	VPMULUDQ Y1, Y2, Y2;  \
	VPMULUDQ Y0, Y3, Y3;  \
	VPMULUDQ Y1, Y0, Y0;  \
	VPADDQ   Y2, Y3, Y2;  \
	VPSLLQ   $32, Y2, Y2; \
	VPADDQ   Y2, Y0, Y0

#define MULTIPLY \
	VMOVDQU (SI)(CX*8), Y0; \
	VMOVDQU (DX)(CX*8), Y1; \
	PRODUCT;                \
	VMOVDQU Y0, (DI)(CX*8)

#define AFFINE \
	VMOVDQU (SI)(CX*8), Y0; \
	PRODUCT;                \
	VPADDQ  Y4, Y0, Y0;     \
	VMOVDQU Y0, (DI)(CX*8)

#define WIDEN(EXTEND, scale) \
	EXTEND  (SI)(CX*scale), Y0;          \
	EXTEND  (4*scale)(SI)(CX*scale), Y1; \
	VMOVDQU Y0, (DI)(CX*8);              \
	VMOVDQU Y1, 32(DI)(CX*8)

// func addAVX2(out, a, b []int64) int
TEXT ·addAVX2(SB), NOSPLIT, $0-80
	OPERANDS
	MOVQ R9, ret+72(FP)
	UNLESS_EMPTY
	EACH(loop, 4, BINARY(VPADDQ, 8))

// func subtractAVX2(out, a, b []int64) int
TEXT ·subtractAVX2(SB), NOSPLIT, $0-80
	OPERANDS
	MOVQ R9, ret+72(FP)
	UNLESS_EMPTY
	EACH(loop, 4, BINARY(VPSUBQ, 8))

// func multiplyAVX2(out, a, b []int64) int
TEXT ·multiplyAVX2(SB), NOSPLIT, $0-80
	OPERANDS
	MOVQ R9, ret+72(FP)
	UNLESS_EMPTY
	EACH(loop, 4, MULTIPLY)

// func orAVX2(out, a, b []bool) int
TEXT ·orAVX2(SB), NOSPLIT, $0-80
	OPERANDS
	MOVQ R9, ret+72(FP)
	UNLESS_EMPTY
	EACH(loop, 32, BINARY(VPOR, 1))

// func affineAVX2(out, a []int64, factor, offset int64) int
TEXT ·affineAVX2(SB), NOSPLIT, $0-72
	MOVQ         out_base+0(FP), DI
	MOVQ         out_len+8(FP), R9
	MOVQ         a_base+24(FP), SI
	MOVQ         R9, ret+64(FP)
	UNLESS_EMPTY
	VPBROADCASTQ factor+48(FP), Y1
	VPBROADCASTQ offset+56(FP), Y4
	EACH(loop, 4, AFFINE)

// func widenAVX2(out, values unsafe.Pointer, n, width int)
TEXT ·widenAVX2(SB), NOSPLIT, $0-32
	MOVQ out+0(FP), DI
	MOVQ values+8(FP), SI
	MOVQ n+16(FP), R9
	UNLESS_EMPTY
	CMPQ width+24(FP), $2
	JB   from8
	JE   from16
	EACH(loop32, 8, WIDEN(VPMOVSXDQ, 4))

from16:
	EACH(loop16, 8, WIDEN(VPMOVSXWQ, 2))

from8:
	EACH(loop8, 8, WIDEN(VPMOVSXBQ, 1))

// NOTE adds to y the bits of four values that differ from their signs.
#define NOTE(offset, y) \
	VMOVDQU  offset(SI), Y0; \
	VPCMPGTQ Y0, Y4, Y1;     \
	VPXOR    Y0, Y1, Y0;     \
	VPOR     Y0, y, y

// func magnitudeAVX2(values []int64) uint64
TEXT ·magnitudeAVX2(SB), NOSPLIT, $0-32
	MOVQ  values_base+0(FP), SI
	MOVQ  values_len+8(FP), R9
	MOVQ  $0, ret+24(FP)
	UNLESS_EMPTY
	VPXOR Y2, Y2, Y2
	VPXOR Y3, Y3, Y3
	VPXOR Y4, Y4, Y4

loop:
	NOTE(0, Y2)
	NOTE(32, Y3)
	NOTE(64, Y2)
	NOTE(96, Y3)
	ADDQ $128, SI
	SUBQ $16, R9
	JNZ  loop

	VPOR         Y3, Y2, Y2
	VEXTRACTI128 $1, Y2, X3
	VPOR         X3, X2, X2
	VPSHUFD      $0x4e, X2, X3
	VPOR         X3, X2, X2
	VMOVQ        X2, AX
	MOVQ         AX, ret+24(FP)
	VZEROUPPER
	RET
