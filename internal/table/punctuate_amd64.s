#include "go_asm.h"
#include "textflag.h"
#include "kernels_amd64.h"

DATA slotStarts<>+0(SB)/8, $0x0000002000000000
DATA slotStarts<>+8(SB)/8, $0x0000006000000040
DATA slotStarts<>+16(SB)/8, $0x000000a000000080
DATA slotStarts<>+24(SB)/8, $0x000000e0000000c0
GLOBL slotStarts<>(SB), RODATA|NOPTR, $32

// HALVES gathers the same half of each of eight doubles.
#define HALVES(which, into) \
	VSHUFPS which, Y1, Y0, into \
	VPERMQ  $0xd8, into, into

// BIT_LENGTH reads it off the exponent of the number as a float.
#define BIT_LENGTH(n) \
	VCVTDQ2PS n, n      \
	VPSRLD    $23, n, n \
	VPSUBD    Y13, n, n

#define MARK(lane) \
	MOVL (4*lane)(SP), AX    \
	MOVL (32+4*lane)(SP), BX \
	MOVB $0x2e, (DI)(AX*1)   \
	MOVB $0x2d, (DI)(BX*1)

// It follows the cases of punctuate that take no exponent. Y2 is the values' upper halves, Y3 says which
// are done here, Y4 is the scale, Y5 the point, Y6 the start and Y7 the end. Y15 is where the slots start.
TEXT ·punctuateKernel(SB), NOSPLIT, $64-104
	MOVQ         out_base+0(FP), DI
	MOVQ         at+24(FP), AX
	VMOVD        AX, X15
	VPBROADCASTD X15, Y15
	VPADDD       slotStarts<>(SB), Y15, Y15
	MOVQ         cells_base+32(FP), R8
	MOVQ         values_base+56(FP), SI
	MOVQ         values_len+64(FP), CX
	MOVQ         scales+80(FP), R9
	MOVQ         nonzero+88(FP), R10
	MOVQ         done+96(FP), R11
	SPLAT($0x3eb0c6f7, X8, Y8)  // the upper half of leastPlain
	SPLAT($0x444b1ae4, X9, Y9)  // and of pastPlain
	SPLAT($(-const_mostZeros-1), X10, Y10)
	SPLAT($(const_digitsEnd-1), X11, Y11)
	SPLAT($30, X12, Y12)        // a byte that no cell has, for marks that are not wanted
	SPLAT($126, X13, Y13)
	VPCMPEQD     Y14, Y14, Y14
	ANDQ         $-8, CX
	XORQ         DX, DX

next:
	CMPQ      DX, CX
	JEQ       end
	VMOVUPS   (SI)(DX*8), Y0
	VMOVUPS   32(SI)(DX*8), Y1
	HALVES($0xdd, Y2)
	HALVES($0x88, Y3)
	VMOVDQU   (R9)(DX*4), Y4
	VPSRLD    $1, Y14, Y0
	VPAND     Y0, Y2, Y0
	VPOR      Y0, Y3, Y3
	VPXOR     Y7, Y7, Y7
	VPCMPEQD  Y7, Y3, Y3
	VPCMPGTD  Y8, Y0, Y1
	VPCMPGTD  Y0, Y9, Y0
	VPAND     Y0, Y1, Y1
	VPCMPGTD  Y10, Y4, Y0
	VPAND     Y0, Y1, Y1
	VPOR      Y1, Y3, Y3
	VMOVMSKPS Y3, AX
	MOVB      AX, (R11)

	VPSUBD   Y4, Y11, Y5
	VPCMPGTD Y7, Y4, Y4 // -1 with a fraction
	VPADDD   Y4, Y5, Y1
	VMOVDQU  (R10)(DX*4), Y0
	VPSUBD   Y0, Y7, Y6
	VPAND    Y0, Y6, Y6
	BIT_LENGTH(Y6)
	VPADDD   Y14, Y6, Y6
	VPMINUD  Y11, Y6, Y6
	VPMINSD  Y1, Y6, Y6
	BIT_LENGTH(Y0)
	VPSUBD   Y14, Y1, Y1
	VPMAXSD  Y0, Y1, Y7

	VPAND     Y3, Y4, Y4
	VBLENDVPS Y4, Y5, Y12, Y5
	VPADDD    Y15, Y5, Y5
	VMOVDQU   Y5, (SP)
	VPADDD    Y14, Y6, Y0
	VBLENDVPS Y3, Y0, Y12, Y0
	VPADDD    Y15, Y0, Y0
	VMOVDQU   Y0, 32(SP)

	VPSRAD     $31, Y2, Y2
	VPADDD     Y2, Y6, Y6
	VPSUBD     Y6, Y7, Y7
	VPADDD     Y15, Y6, Y6
	VPUNPCKLDQ Y7, Y6, Y0
	VPUNPCKHDQ Y7, Y6, Y1
	VPERM2I128 $0x20, Y1, Y0, Y2
	VPERM2I128 $0x31, Y1, Y0, Y3
	VMOVDQU    Y2, (R8)(DX*8)
	VMOVDQU    Y3, 32(R8)(DX*8)
	MARK(0)
	MARK(1)
	MARK(2)
	MARK(3)
	MARK(4)
	MARK(5)
	MARK(6)
	MARK(7)
	VPSLLD     $8, Y14, Y0
	VPSUBD     Y0, Y15, Y15
	INCQ       R11
	ADDQ       $8, DX
	JMP        next

end:
	VZEROUPPER
	RET
