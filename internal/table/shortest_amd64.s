#include "go_asm.h"
#include "textflag.h"

#define FOUR(name, value) \
	DATA name+0(SB)/8, value  \
	DATA name+8(SB)/8, value  \
	DATA name+16(SB)/8, value \
	DATA name+24(SB)/8, value \
	GLOBL name(SB), RODATA|NOPTR, $32

FOUR(allButSign<>, $0x7fffffffffffffff)
FOUR(tenth<>, $0.1)
FOUR(half<>, $0.5)
FOUR(nine<>, $9.0)
FOUR(ten<>, $10.0)
FOUR(split<>, $1e8)
FOUR(perSplit<>, $1e-8)
FOUR(doubt<>, $0x3e10000000000000)
FOUR(underHalf<>, $0x3fdfffffff000000)
FOUR(mostExactScale<>, $19.0)
FOUR(wholeBits<>, $0x4330000000000000) // added to 2⁵², a whole number is its own bits

#define FLOOR $9
#define NEAREST $8
#define EQUAL $0x00
#define BELOW $0x11
#define AT_MOST $0x12
#define AT_LEAST $0x1d
#define ABOVE $0x1e

// ROW leaves in a register the place of a value's scaling.
#define ROW(offset, at) \
	MOVWLZX (offset+6)(SI)(DX*8), at \
	SHRL    $4, at                   \
	ANDL    $0x7ff, at               \
	SUBL    $const_leastExponent, at \
	CMPL    at, R12                  \
	CMOVLHI R12, at                  \
	SHLL    $5, at

// FIELDS loads two neighbouring fields of the four scalings.
#define FIELDS(offset, first, second) \
	VMOVUPD     offset(BX)(R8*1), X10           \
	VMOVUPD     offset(BX)(R9*1), X11           \
	VINSERTF128 $1, offset(BX)(R10*1), Y10, Y10 \
	VINSERTF128 $1, offset(BX)(R11*1), Y11, Y11 \
	VUNPCKLPD   Y11, Y10, first                 \
	VUNPCKHPD   Y11, Y10, second

#define PRODUCT(a, b, high, low) \
	VMULPD      a, b, high \
	VMOVAPD     high, low  \
	VFMSUB231PD a, b, low

// HUNDRED_MILLIONS leaves the rest in n. The quotient is taken from a guide, which is n or a little more.
#define HUNDRED_MILLIONS(guide, n, quotient) \
	VMULPD       perSplit<>(SB), guide, quotient \
	VROUNDPD     FLOOR, quotient, quotient       \
	VFNMADD231PD split<>(SB), quotient, n

#define NEAREST_TEN(n, into) \
	VMULPD   tenth<>(SB), n, into \
	VROUNDPD NEAREST, into, into  \
	VMULPD   ten<>(SB), into, into

#define DISTANCE(a, b, into) \
	VSUBPD a, b, into \
	VANDPD Y14, into, into

#define TO_WORDS(n) \
	VADDPD wholeBits<>(SB), n, n \
	VXORPD wholeBits<>(SB), n, n

// It follows shortest, but works on the whole part early, to fill the waits. Y0 is the size, Y1 to Y4 are the scaling, Y5 is lower, and Y7 upper.
TEXT ·shortestKernel(SB), NOSPLIT, $0-72
	MOVQ    slots_base+0(FP), DI
	MOVQ    scales+24(FP), R13
	MOVQ    values_base+32(FP), SI
	MOVQ    values_len+40(FP), CX
	MOVQ    rows+56(FP), BX
	MOVL    $const_lastScaling, R12
	VXORPD  Y13, Y13, Y13
	VMOVUPD allButSign<>(SB), Y14
	ANDQ    $-4, CX
	XORQ    DX, DX

next:
	CMPQ        DX, CX
	JEQ         done
	VANDPD      (SI)(DX*8), Y14, Y0
	ROW(0, R8)
	ROW(8, R9)
	ROW(16, R10)
	ROW(24, R11)
	FIELDS(0, Y1, Y2)
	FIELDS(16, Y3, Y4)
	PRODUCT(Y0, Y1, Y5, Y6)
	VFMADD231PD Y0, Y2, Y6
	VROUNDPD    FLOOR, Y0, Y12
	VCMPPD      ABOVE, Y13, Y4, Y2
	VMULPD      nine<>(SB), Y1, Y1
	HUNDRED_MILLIONS(Y5, Y5, Y7)
	VANDPD      Y2, Y12, Y12
	PRODUCT(Y12, Y1, Y2, Y15)
	NEAREST_TEN(Y5, Y8)
	HUNDRED_MILLIONS(Y2, Y2, Y12)
	VSUBPD      Y8, Y5, Y5
	VADDPD      Y5, Y6, Y6 // rest
	VADDPD      Y15, Y2, Y2
	VADDPD      Y12, Y7, Y7
	NEAREST_TEN(Y6, Y9)
	VADDPD      Y2, Y8, Y8
	VROUNDPD    NEAREST, Y6, Y10
	DISTANCE(Y9, Y6, Y11)
	DISTANCE(Y10, Y6, Y6)
	VCMPPD      BELOW, Y3, Y11, Y5
	VBLENDVPD   Y5, Y9, Y10, Y5
	VADDPD      Y8, Y5, Y5

	// Y6 says which values are decided. The others get a scale of NaN, which converts to the least integer.
	VCMPPD     BELOW, underHalf<>(SB), Y6, Y6
	VCMPPD     AT_LEAST, Y13, Y4, Y8
	VCMPPD     AT_MOST, mostExactScale<>(SB), Y4, Y9
	VANDPD     Y8, Y9, Y8
	VORPD      Y8, Y6, Y6
	DISTANCE(Y3, Y11, Y8)
	VCMPPD     ABOVE, doubt<>(SB), Y8, Y8
	VANDPD     Y8, Y6, Y6
	VPSLLQ     $12, Y0, Y8
	VPCMPEQQ   Y13, Y8, Y8
	VCMPPD     ABOVE, Y13, Y11, Y9
	VANDPD     Y8, Y9, Y8
	VANDNPD    Y6, Y8, Y6
	VCMPPD     EQUAL, Y13, Y0, Y8
	VORPD      Y8, Y6, Y6
	VANDNPD    Y14, Y6, Y6
	VORPD      Y4, Y6, Y6
	VCVTPD2DQY Y6, X6
	VMOVDQU    X6, (R13)(DX*4)

	VADDPD   half<>(SB), Y5, Y0
	HUNDRED_MILLIONS(Y0, Y5, Y1)
	VADDPD   Y1, Y7, Y7
	VADDPD   half<>(SB), Y7, Y0
	HUNDRED_MILLIONS(Y0, Y7, Y1)
	TO_WORDS(Y1)
	TO_WORDS(Y7)
	TO_WORDS(Y5)

	VUNPCKLPD  Y7, Y1, Y0
	VUNPCKHPD  Y7, Y1, Y1
	VUNPCKLPD  Y13, Y5, Y2
	VUNPCKHPD  Y13, Y5, Y3
	VPERM2F128 $0x20, Y2, Y0, Y4
	VPERM2F128 $0x20, Y3, Y1, Y5
	VPERM2F128 $0x31, Y2, Y0, Y6
	VPERM2F128 $0x31, Y3, Y1, Y7
	VMOVUPD    Y4, (DI)
	VMOVUPD    Y5, 32(DI)
	VMOVUPD    Y6, 64(DI)
	VMOVUPD    Y7, 96(DI)
	ADDQ       $128, DI
	ADDQ       $4, DX
	JMP        next

done:
	VZEROUPPER
	MOVQ DX, ret+64(FP)
	RET
