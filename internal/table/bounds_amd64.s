#include "go_asm.h"
#include "kernels_amd64.h"
#include "textflag.h"

// MASK64 gathers the top bits of the bytes of two registers into one word.
#define MASK64(first, second, word, scratch) \
	VPMOVMSKB first, word    \
	VPMOVMSKB second, scratch \
	SHLQ      $32, scratch   \
	ORQ       scratch, word

// Flipping the top bits turns the unsigned comparison into the signed one that AVX2 has.
TEXT ·intsBetweenKernel(SB), NOSPLIT, $0-48
	MOVQ         values_base+0(FP), SI
	MOVQ         values_len+8(FP), CX
	MOVQ         low+24(FP), AX
	MOVQ         count+32(FP), BX
	BTCQ         $63, AX
	BTCQ         $63, BX
	VMOVQ        AX, X0
	VMOVQ        BX, X1
	VPBROADCASTQ X0, Y0
	VPBROADCASTQ X1, Y1
	ANDQ         $-8, CX
	XORQ         DX, DX

next:
	CMPQ      DX, CX
	JEQ       done
	VMOVDQU   (SI)(DX*8), Y2
	VMOVDQU   32(SI)(DX*8), Y3
	VPSUBQ    Y0, Y2, Y2
	VPSUBQ    Y0, Y3, Y3
	VPCMPGTQ  Y2, Y1, Y2
	VPCMPGTQ  Y3, Y1, Y3
	VPAND     Y2, Y3, Y2
	VMOVMSKPD Y2, AX
	CMPL      AX, $15
	JNE       done
	ADDQ      $8, DX
	JMP       next

done:
	VZEROUPPER
	MOVQ DX, ret+40(FP)
	RET

TEXT ·floatsBetweenKernel(SB), NOSPLIT, $0-48
	MOVQ         values_base+0(FP), SI
	MOVQ         values_len+8(FP), CX
	VBROADCASTSD low+24(FP), Y0
	VBROADCASTSD high+32(FP), Y1
	ANDQ         $-4, CX
	XORQ         DX, DX

next:
	CMPQ      DX, CX
	JEQ       done
	VMOVUPD   (SI)(DX*8), Y2
	VCMPPD    $0x12, Y2, Y0, Y3 // low <= value, and false for NaN
	VCMPPD    $0x12, Y1, Y2, Y2
	VANDPD    Y2, Y3, Y2
	VMOVMSKPD Y2, AX
	CMPL      AX, $15
	JNE       done
	ADDQ      $4, DX
	JMP       next

done:
	VZEROUPPER
	MOVQ DX, ret+40(FP)
	RET

// COMPARE compares the string at BX, in Y0 and Y1 and of length R12, with a bound: by the first byte that
// differs, or else by length. It gives up if they are the same for all of the span.
#define COMPARE(bound) \
	VPCMPEQB (bound), Y0, Y2             \
	VPCMPEQB 32(bound), Y1, Y3           \
	MASK64(Y2, Y3, AX, R11)              \
	NOTQ     AX                          \
	BTSQ     $(const_kernelSpan-1), AX   \
	TZCNTQ   AX, AX                      \
	MOVQ     (bound_value+8)(bound), R13 \
	MOVQ     R13, R14                    \
	CMPQ     R12, R13                    \
	CMOVQCS  R12, R14                    \
	CMPQ     AX, R14                     \
	MOVBLZX  (BX)(AX*1), R11             \
	CMOVQCC  R12, R11                    \
	CMOVQCS  AX, R14                     \
	MOVBLZX  (bound)(AX*1), AX           \
	CMOVQCC  R13, AX                     \
	CMPQ     R14, $(const_kernelSpan-1)  \
	JAE      done                        \
	CMPQ     R11, AX

DATA counting<>+0(SB)/8, $0x0706050403020100
DATA counting<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA counting<>+16(SB)/8, $0x1716151413121110
DATA counting<>+24(SB)/8, $0x1f1e1d1c1b1a1918
GLOBL counting<>(SB), RODATA|NOPTR, $32

// BELOW clears the zero flag if one window of 32 bytes is less than another, at a byte that lies among the first R13.
#define BELOW(less, more) \
	VPCMPGTB  less, more, Y2 \
	VPCMPGTB  more, less, Y3 \
	VPMOVMSKB Y2, AX         \
	VPMOVMSKB Y3, R11        \
	BLSMSKL   R11, R11       \
	ANDL      R13, AX        \
	TESTL     R11, AX

// Nearly every string starts as both bounds do, and is told from both by the 32 bytes after that, whatever their lengths.
// R15 counts the bytes that the bounds share, up to 32, and Y4 marks them. Y5 makes bytes signed, and Y6 and Y7 are the bounds' windows.
TEXT ·stringsBetweenKernel(SB), NOSPLIT, $0-72
	MOVQ         data_base+0(FP), SI
	MOVQ         data_len+8(FP), R10
	MOVQ         refs_base+24(FP), DI
	MOVQ         refs_len+32(FP), CX
	MOVQ         low+48(FP), R8
	MOVQ         high+56(FP), R9
	SUBQ         $const_kernelSpan, R10
	XORQ         DX, DX
	VMOVDQU      (R8), Y8
	VPCMPEQB     (R9), Y8, Y4
	VPMOVMSKB    Y4, R15
	NOTL         R15
	TZCNTL       R15, R15
	VMOVD        R15, X4
	VPBROADCASTB X4, Y4
	VPCMPGTB     counting<>(SB), Y4, Y4
	SPLAT($0x80808080, X5, Y5)
	VPXOR        (R8)(R15*1), Y5, Y6
	VPXOR        (R9)(R15*1), Y5, Y7

next:
	CMPQ    DX, CX
	JEQ     done
	MOVL    (DI)(DX*8), BX
	MOVL    4(DI)(DX*8), R12
	CMPQ    BX, R10
	JGT     done
	ADDQ    SI, BX
	VPXOR   (BX), Y8, Y0
	VPTEST  Y4, Y0
	JNE     whole
	MOVQ    R12, AX
	SUBQ    R15, AX
	JLS     whole
	MOVL    $32, R13
	CMPQ    AX, R13
	CMOVQHI R13, AX
	MOVL    $-1, R13
	BZHIL   AX, R13, R13
	VPXOR   (BX)(R15*1), Y5, Y0
	BELOW(Y6, Y0)
	JEQ     whole
	BELOW(Y0, Y7)
	JEQ     whole
	INCQ    DX
	JMP     next

whole:
	VMOVDQU (BX), Y0
	VMOVDQU 32(BX), Y1
	COMPARE(R8)
	JCS     done
	COMPARE(R9)
	JHI     done
	INCQ    DX
	JMP     next

done:
	VZEROUPPER
	MOVQ DX, ret+64(FP)
	RET
