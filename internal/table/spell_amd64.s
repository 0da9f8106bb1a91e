#include "go_asm.h"
#include "textflag.h"
#include "kernels_amd64.h"

// HALVE divides by multiplying, and leaves the quotient in the low half of a lane and the remainder in the high.
// It takes two slots at once, as each step waits for the one before.
#define HALVE(multiply, inverse, shiftDown, excess, multiplyBack, divisor, subtract, shiftUp, half) \
	multiply     inverse, Y0, Y1   \
	multiply     inverse, Y11, Y12 \
	shiftDown    excess, Y1, Y1    \
	shiftDown    excess, Y12, Y12  \
	multiplyBack divisor, Y1, Y9   \
	multiplyBack divisor, Y12, Y13 \
	subtract     Y9, Y0, Y0        \
	subtract     Y13, Y11, Y11     \
	shiftUp      half, Y0, Y0      \
	shiftUp      half, Y11, Y11    \
	VPOR         Y1, Y0, Y0        \
	VPOR         Y12, Y11, Y11

#define FINISH(digits, slot) \
	VPCMPGTB  Y10, digits, Y1    \
	VPMOVMSKB Y1, AX             \
	MOVL      AX, (4*slot)(DI)   \
	VPADDB    Y2, digits, digits \
	VMOVDQU   digits, (32*slot)(SI)(DX*1)

TEXT ·spreadDigitsKernel(SB), NOSPLIT, $0-48
	MOVQ    words_base+0(FP), SI
	MOVQ    words_len+8(FP), CX
	MOVQ    form+24(FP), AX
	MOVQ    nonzero+32(FP), DI
	VMOVDQU (AX), Y2
	VPXOR   Y10, Y10, Y10
	SPLAT($0xd1b71759, X3, Y3) // 2⁴⁵ ÷ 10,000
	SPLAT($10000, X4, Y4)
	SPLAT($5243, X5, Y5)       // 2¹⁹ ÷ 100
	SPLAT($100, X6, Y6)
	SPLAT($0x199a199a, X7, Y7) // 2¹⁶ ÷ 10
	SPLAT($0x09ff09ff, X8, Y8) // 10 × 256 − 1
	ANDQ    $-64, CX
	XORQ    DX, DX

next:
	CMPQ    DX, CX
	JEQ     done
	VMOVDQU (SI)(DX*1), Y0
	VMOVDQU 32(SI)(DX*1), Y11
	HALVE(VPMULUDQ, Y3, VPSRLQ, $45, VPMULUDQ, Y4, VPSUBQ, VPSLLQ, $32)
	HALVE(VPMULHUW, Y5, VPSRLW, $3, VPMULLW, Y6, VPSUBW, VPSLLD, $16)

	// 256 × n − 2,559 × tens is the last halving in one step.
	VPMULHUW Y7, Y0, Y1
	VPMULHUW Y7, Y11, Y12
	VPSLLW   $8, Y0, Y0
	VPSLLW   $8, Y11, Y11
	VPMULLW  Y8, Y1, Y1
	VPMULLW  Y8, Y12, Y12
	VPSUBW   Y1, Y0, Y0
	VPSUBW   Y12, Y11, Y11
	FINISH(Y0, 0)
	FINISH(Y11, 1)
	ADDQ     $8, DI
	ADDQ     $64, DX
	JMP      next

done:
	VZEROUPPER
	MOVQ DX, ret+40(FP)
	RET

// A product sums the flags before each slot, which is the place of its cell. Twice that, and one more, are its halves.
TEXT ·spreadKernel(SB), NOSPLIT, $0-96
	MOVQ         slots_base+0(FP), DI
	MOVQ         slots_len+8(FP), CX
	MOVQ         cells_base+24(FP), SI
	MOVQ         cells_len+32(FP), R8
	MOVQ         present_base+48(FP), R9
	LEAQ         null+72(FP), AX
	VPBROADCASTQ (AX), Y4
	MOVQ         $0x100000000, AX
	VMOVQ        AX, X5
	VPBROADCASTQ X5, Y5
	VPXOR        Y6, Y6, Y6
	ANDQ         $-4, CX
	SUBQ         $4, R8
	XORQ         DX, DX
	XORQ         BX, BX

next:
	CMPQ      DX, CX
	JEQ       done
	CMPQ      BX, R8
	JGT       done
	MOVL      (R9)(DX*1), R10
	IMUL3L    $0x02020200, R10, AX
	VMOVD     AX, X0
	VPUNPCKLBW X0, X0, X0
	VPMOVZXBD X0, Y0
	VPOR      Y5, Y0, Y0
	VPERMD    (SI)(BX*8), Y0, Y0
	VPMOVZXBQ (R9)(DX*1), Y1
	VPCMPEQQ  Y6, Y1, Y1
	VPBLENDVB Y1, Y4, Y0, Y0
	VMOVDQU   Y0, (DI)(DX*8)
	POPCNTL   R10, R10
	ADDQ      R10, BX
	ADDQ      $4, DX
	JMP       next

done:
	VZEROUPPER
	MOVQ DX, done+80(FP)
	MOVQ BX, used+88(FP)
	RET

// PUT copies the CX bytes at SI to DI, 32 at a time, and moves DI on.
#define PUT(more, back) \
	LEAQ    (DI)(CX*1), AX \
	CMPQ    AX, R9         \
	JHI     full           \
	VMOVDQU (SI), Y0       \
	VMOVDQU Y0, (DI)       \
	CMPL    CX, $32        \
	JHI     more           \
back:                      \
	MOVQ    AX, DI

#define PUT_MORE(more, back) \
more:                      \
	VMOVDQU 32(SI), Y0     \
	VMOVDQU Y0, 32(DI)     \
	ADDQ    $32, SI        \
	ADDQ    $32, DI        \
	SUBQ    $32, CX        \
	CMPQ    CX, $32        \
	JHI     more           \
	JMP     back

// R8 is where the row starts, R9 the limit, R10 the next glue, R11 the glue's text, and BX the column, up to R12.
// A column is a Strings, of 48 bytes with its Refs at 24.
TEXT ·joinKernel(SB), NOSPLIT, $0-112
	MOVQ  out_base+0(FP), R14
	MOVQ  out_len+8(FP), R9
	MOVQ  at+24(FP), DI
	MOVQ  row+56(FP), DX
	MOVQ  glue+88(FP), AX
	MOVQ  (AX), R11
	MOVQ  24(AX), R13
	MOVQ  columns_len+72(FP), R12
	IMULQ $48, R12
	ADDQ  columns_base+64(FP), R12
	LEAQ  -const_slack(R14)(R9*1), R9
	ADDQ  R14, DI

row:
	MOVQ DI, R8
	CMPQ DX, rows_len+40(FP)
	JEQ  full
	MOVQ columns_base+64(FP), BX
	MOVQ R13, R10

column:
	MOVL (R10), SI
	MOVL 4(R10), CX
	ADDQ R11, SI
	CMPL CX, $8
	JHI  wideGlue
	CMPQ DI, R9
	JHI  full
	MOVQ (SI), AX
	MOVQ AX, (DI)
	ADDQ CX, DI

glued:
	CMPQ BX, R12
	JEQ  joined
	MOVQ 24(BX), AX
	MOVL (AX)(DX*8), SI
	MOVL 4(AX)(DX*8), CX
	ADDQ (BX), SI
	PUT(longCell, placed)
	ADDQ $8, R10
	ADDQ $48, BX
	JMP  column

joined:
	MOVQ       rows_base+32(FP), BX
	CMPQ       DI, R9
	JHI        full
	MOVQ       DI, AX
	SUBQ       R8, AX
	SUBQ       R14, R8
	MOVL       R8, (BX)(DX*8)
	MOVL       AX, 4(BX)(DX*8)
	INCQ       DX
	JMP        row

wideGlue:
	PUT(longGlue, wideGlued)
	JMP glued
	PUT_MORE(longGlue, wideGlued)
	PUT_MORE(longCell, placed)

full:
	VZEROUPPER
	SUBQ R14, R8
	MOVQ DX, nextRow+96(FP)
	MOVQ R8, end+104(FP)
	RET
