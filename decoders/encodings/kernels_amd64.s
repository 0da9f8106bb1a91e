#include "textflag.h"

// Lanes hold the numbers 0, 1, 2 and 3 of a half. These are their pairs' places, their places in the pair, and the shuffle that swaps bytes.
DATA lanes<>+0(SB)/8, $0
DATA lanes<>+8(SB)/8, $0
DATA lanes<>+16(SB)/8, $2
DATA lanes<>+24(SB)/8, $2
DATA lanes<>+32(SB)/8, $0
DATA lanes<>+40(SB)/8, $1
DATA lanes<>+48(SB)/8, $0
DATA lanes<>+56(SB)/8, $1
DATA lanes<>+64(SB)/8, $0x0001020304050607
DATA lanes<>+72(SB)/8, $0x08090a0b0c0d0e0f
GLOBL lanes<>(SB), RODATA|NOPTR, $80

// HALF unpacks four numbers from two words. Y7 is 1 to undo a zigzag, and else 0.
#define HALF(first, second, shifts, to) \
	VPBROADCASTQ first, Y0          \
	VPBROADCASTQ second, Y1         \
	VPBLENDD     $0xf0, Y1, Y0, Y0  \
	VPSHUFB      Y6, Y0, Y0         \
	VPSLLVQ      shifts, Y0, Y0     \
	VPSRLQ       X5, Y0, Y0         \
	VPAND        Y7, Y0, Y1         \
	VPSRLVQ      Y7, Y0, Y0         \
	VPSUBQ       Y1, Y8, Y1         \
	VPXOR        Y1, Y0, Y0         \
	VMOVDQU      Y0, to

TEXT ·unpackKernel(SB), NOSPLIT, $0-72
	MOVQ           dst_base+0(FP), DI
	MOVQ           dst_len+8(FP), CX
	MOVQ           src_base+24(FP), SI
	MOVQ           src_len+32(FP), R8
	MOVQ           width+48(FP), BX
	MOVBQZX        zigzag+56(FP), AX
	VMOVQ          AX, X7
	VPBROADCASTQ   X7, Y7
	VPXOR          Y8, Y8, Y8
	VBROADCASTI128 lanes<>+64(SB), Y6
	MOVQ           $64, AX
	SUBQ           BX, AX
	VMOVQ          AX, X5

	// Y3 and Y4 shift each number of the two halves to the top of its word.
	VMOVQ        BX, X0
	VPBROADCASTQ X0, Y0
	VPMULUDQ     lanes<>+0(SB), Y0, Y3
	VPMULUDQ     lanes<>+32(SB), Y0, Y1
	VPSLLQ       $2, Y0, Y0
	VPADDQ       Y0, Y3, Y4
	VPSLLQ       $61, Y3, Y3
	VPSLLQ       $61, Y4, Y4
	VPSRLQ       $61, Y3, Y3
	VPSRLQ       $61, Y4, Y4
	VPADDQ       Y1, Y3, Y3
	VPADDQ       Y1, Y4, Y4

	// R9, R10 and R11 are where the later pairs start, and R8 the last place for a group.
	MOVQ BX, R9
	MOVQ BX, R10
	LEAQ (BX)(BX*2), R11
	SHRQ $2, R9
	SHRQ $1, R10
	SHRQ $2, R11
	LEAQ -8(SI)(R8*1), R8
	SUBQ R11, R8
	ANDQ $-8, CX
	XORQ DX, DX

next:
	CMPQ DX, CX
	JEQ  done
	CMPQ SI, R8
	JGT  done
	HALF((SI), (SI)(R9*1), Y3, (DI)(DX*8))
	HALF((SI)(R10*1), (SI)(R11*1), Y4, 32(DI)(DX*8))
	ADDQ BX, SI
	ADDQ $8, DX
	JMP  next

done:
	VZEROUPPER
	MOVQ DX, ret+64(FP)
	RET

// R8 has a bit for each byte of the block at R9 that ends a varint. DX counts varints, and BX their bytes.
TEXT ·zigzagsKernel(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R12
	MOVQ data_base+24(FP), SI
	MOVQ data_len+32(FP), R13
	SUBQ $32, R12
	SUBQ $36, R13
	XORQ DX, DX
	XORQ BX, BX
	XORQ R9, R9

block:
	CMPQ      DX, R12
	JGT       done
	CMPQ      R9, R13
	JGT       done
	VMOVDQU   (SI)(R9*1), Y0
	VPMOVMSKB Y0, R8
	XORL      $-1, R8
	JEQ       done

varint:
	TZCNTL R8, CX
	LEAQ   1(R9)(CX*1), R10
	MOVQ   R10, CX
	SUBQ   BX, CX
	CMPQ   CX, $4
	JHI    done
	SHLL   $3, CX
	BZHIL  CX, (SI)(BX*1), AX
	MOVQ   R10, BX

	// Close up the groups of seven bits, in pairs and then whole. PEXT would do it, but is slow on older AMD processors.
	MOVL  AX, R11
	ANDL  $0x007f007f, AX
	ANDL  $0x7f007f00, R11
	SHRL  $1, R11
	ORL   R11, AX
	MOVL  AX, R11
	ANDL  $0x3fff, AX
	SHRL  $16, R11
	SHLL  $14, R11
	ORL   R11, AX
	SHRQ  $1, AX
	SBBQ  R11, R11
	XORQ  R11, AX
	MOVQ  AX, (DI)(DX*8)
	INCQ  DX
	BLSRL R8, R8
	JNE   varint
	ADDQ  $32, R9
	JMP   block

done:
	VZEROUPPER
	MOVQ DX, count+48(FP)
	MOVQ BX, used+56(FP)
	RET
