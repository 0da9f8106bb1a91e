#include "go_asm.h"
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

// UNSIGNED shifts a number to the top of each word, and then down by Y5.
#define UNSIGNED(words, shifts, to) \
	VPSLLVQ shifts, words, Y0 \
	VPSRLVQ Y5, Y0, Y0        \
	VMOVDQU Y0, to

// FOUR also undoes a zigzag if Y7 is 1, and not if it is 0.
#define FOUR(words, shifts, to) \
	VPSLLVQ shifts, words, Y0 \
	VPSRLVQ Y5, Y0, Y0        \
	VPAND   Y7, Y0, Y1        \
	VPSRLVQ Y7, Y0, Y0        \
	VPSUBQ  Y1, Y8, Y1        \
	VPXOR   Y1, Y0, Y0        \
	VMOVDQU Y0, to

// HALF unpacks four numbers from two words.
#define HALF(first, second, shifts, to) \
	VPBROADCASTQ first, Y0         \
	VPBROADCASTQ second, Y1        \
	VPBLENDD     $0xf0, Y1, Y0, Y0 \
	VPSHUFB      Y6, Y0, Y0        \
	FOUR(Y0, shifts, to)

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
	VPBROADCASTQ   X5, Y5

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

#define SPLAT(word, to) \
	MOVQ         word, AX \
	VMOVQ        AX, X0   \
	VPBROADCASTQ X0, to

// WORD loads the eight bytes at CX in the block, and moves CX past the next byte that ends a varint.
#define WORD(to) \
	VPBROADCASTQ 1(R9)(CX*1), to \
	TZCNTQ       R8, CX          \
	BLSRQ        R8, R8

// VARINTS clears what follows each of four varints, closes up their groups of seven bits by twos, fours and eights, and undoes the zigzag.
#define VARINTS(to) \
	WORD(Y0)                       \
	WORD(Y1)                       \
	WORD(Y2)                       \
	WORD(Y3)                       \
	VPBLENDD   $0x0c, Y1, Y0, Y0   \
	VPBLENDD   $0xc0, Y3, Y2, Y2   \
	VPBLENDD   $0xf0, Y2, Y0, Y0   \
	VPOR       Y4, Y0, Y1          \
	VPADDQ     Y7, Y1, Y2          \
	VPXOR      Y1, Y2, Y1          \
	VPAND      Y4, Y0, Y0          \
	VPAND      Y1, Y0, Y0          \
	VPMADDUBSW Y0, Y5, Y0          \
	VPMADDWD   Y0, Y6, Y0          \
	VPBLENDD   $0x55, Y8, Y0, Y1   \
	VPBLENDD   $0xaa, Y8, Y0, Y0   \
	VPSRLQ     $4, Y1, Y1          \
	VPOR       Y1, Y0, Y0          \
	VPAND      Y7, Y0, Y1          \
	VPSRLQ     $1, Y0, Y0          \
	VPSUBQ     Y1, Y8, Y1          \
	VPXOR      Y1, Y0, Y0          \
	VMOVDQU    Y0, to

// Eight varints of up to eight bytes lie within the block of 64 at R9. R8 has a bit for each byte that ends one.
TEXT ·zigzagsKernel(SB), NOSPLIT, $0-64
	MOVQ  dst_base+0(FP), DI
	MOVQ  dst_len+8(FP), R12
	MOVQ  data_base+24(FP), R9
	MOVQ  data_len+32(FP), R13
	ANDQ  $-8, R12
	LEAQ  -64(R9)(R13*1), R13
	XORQ  DX, DX
	SPLAT($0x7f7f7f7f7f7f7f7f, Y4)
	SPLAT($0x8001800180018001, Y5)
	SPLAT($0x4000000140000001, Y6)
	SPLAT($1, Y7)
	VPXOR Y8, Y8, Y8

block:
	CMPQ      DX, R12
	JEQ       done
	CMPQ      R9, R13
	JGT       done
	VMOVDQU   (R9), Y0
	VMOVDQU   32(R9), Y1
	VPMOVMSKB Y0, R8
	VPMOVMSKB Y1, AX
	SHLQ      $32, AX
	ORQ       AX, R8
	LEAQ      (R8)(R8*1), AX
	ANDQ      R8, AX
	LEAQ      (AX*4), BX
	ANDQ      BX, AX
	MOVQ      AX, BX
	SHLQ      $4, BX
	TESTQ     BX, AX         // eight bytes in a row that end none
	JNE       done
	NOTQ      R8
	MOVQ      $-1, CX
	VARINTS((DI)(DX*8))
	VARINTS(32(DI)(DX*8))
	LEAQ      1(R9)(CX*1), R9
	ADDQ      $8, DX
	JMP       block

done:
	VZEROUPPER
	SUBQ data_base+24(FP), R9
	MOVQ DX, count+48(FP)
	MOVQ R9, used+56(FP)
	RET

// A number is out of range if it, or what it lacks of the most, is negative.
TEXT ·narrowKernel(SB), NOSPLIT, $0-64
	MOVQ         dst_base+0(FP), DI
	MOVQ         src_base+24(FP), SI
	MOVQ         src_len+32(FP), CX
	VPBROADCASTQ most+48(FP), Y2
	ANDQ         $-8, CX
	XORQ         DX, DX

next:
	CMPQ    DX, CX
	JEQ     done
	VMOVDQU (SI)(DX*8), Y0
	VMOVDQU 32(SI)(DX*8), Y1
	VPSUBQ  Y0, Y2, Y3
	VPSUBQ  Y1, Y2, Y4
	VPOR    Y0, Y3, Y3
	VPOR    Y1, Y4, Y4
	VPOR    Y4, Y3, Y3
	VTESTPD Y3, Y3
	JNE     done
	VSHUFPS $0x88, Y1, Y0, Y0
	VPERMQ  $0xd8, Y0, Y0
	VMOVDQU Y0, (DI)(DX*4)
	ADDQ    $8, DX
	JMP     next

done:
	VZEROUPPER
	MOVQ DX, ret+56(FP)
	RET

// For each 32-bit lane: its place in its half, the shuffle that copies its low byte to all four, and their places.
DATA indexLanes<>+0(SB)/8, $0x0000000100000000
DATA indexLanes<>+8(SB)/8, $0x0000000300000002
DATA indexLanes<>+16(SB)/8, $0x0404040400000000
DATA indexLanes<>+24(SB)/8, $0x0c0c0c0c08080808
DATA indexLanes<>+32(SB)/4, $0x03020100
GLOBL indexLanes<>(SB), RODATA|NOPTR, $36

// Each half of a register takes four numbers from 16 bytes. Y2 brings a number's four bytes to its lane, and Y3 shifts it down.
TEXT ·unpackIndicesKernel(SB), NOSPLIT, $0-72
	MOVQ           dst_base+0(FP), DI
	MOVQ           dst_len+8(FP), CX
	MOVQ           src_base+24(FP), SI
	MOVQ           src_len+32(FP), R8
	MOVQ           width+48(FP), BX
	MOVQ           skipped+56(FP), AX
	VMOVD          AX, X0
	LEAQ           (AX)(BX*4), R9
	MOVQ           R9, AX
	SHRQ           $3, R9
	ANDQ           $7, AX
	VMOVD          AX, X1
	VINSERTI128    $1, X1, Y0, Y0
	VPSHUFD        $0, Y0, Y0
	VMOVD          BX, X1
	VPBROADCASTD   X1, Y1
	VBROADCASTI128 indexLanes<>+0(SB), Y2
	VPMULLD        Y1, Y2, Y2
	VPADDD         Y0, Y2, Y2
	VPSLLD         $29, Y2, Y3
	VPSRLD         $29, Y3, Y3
	VPSRLD         $3, Y2, Y2
	VBROADCASTI128 indexLanes<>+16(SB), Y0
	VPSHUFB        Y0, Y2, Y2
	VPBROADCASTD   indexLanes<>+32(SB), Y0
	VPADDB         Y0, Y2, Y2
	VPCMPEQD       Y4, Y4, Y4
	VPSLLVD        Y1, Y4, Y4
	LEAQ           -32(SI)(R8*1), R8
	ANDQ           $-8, CX
	XORQ           DX, DX

next:
	CMPQ        DX, CX
	JEQ         done
	CMPQ        SI, R8
	JGT         done
	VMOVDQU     (SI), X0
	VINSERTI128 $1, (SI)(R9*1), Y0, Y0
	VPSHUFB     Y2, Y0, Y0
	VPSRLVD     Y3, Y0, Y0
	VPANDN      Y0, Y4, Y0
	VMOVDQU     Y0, (DI)(DX*4)
	ADDQ        BX, SI
	ADDQ        $8, DX
	JMP         next

done:
	VZEROUPPER
	MOVQ DX, ret+64(FP)
	RET

TEXT ·greatestKernel(SB), NOSPLIT, $0-28
	MOVQ  indices_base+0(FP), SI
	MOVQ  indices_len+8(FP), CX
	VPXOR Y0, Y0, Y0
	ANDQ  $-8, CX
	JEQ   done

next:
	VPMAXUD -32(SI)(CX*4), Y0, Y0
	SUBQ    $8, CX
	JNE     next

done:
	VEXTRACTI128 $1, Y0, X1
	VPMAXUD      X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPMAXUD      X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VPMAXUD      X1, X0, X0
	VMOVD        X0, AX
	VZEROUPPER
	MOVL         AX, ret+24(FP)
	RET

#define WIDEN(convert, loop) \
loop:                      \
	CMPQ    DX, CX         \
	JEQ     done           \
	convert (SI)(DX*4), Y0 \
	VMOVDQU Y0, (DI)(DX*8) \
	ADDQ    $4, DX         \
	JMP     loop

TEXT ·widenKernel(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ src_base+8(FP), SI
	MOVQ src_len+16(FP), CX
	SHRQ $4, CX
	SHLQ $2, CX
	XORQ DX, DX
	CMPB floats+32(FP), $0
	JNE  singles
	WIDEN(VPMOVSXDQ, integers)
	WIDEN(VCVTPS2PD, singles)

done:
	VZEROUPPER
	MOVQ DX, ret+40(FP)
	RET

DATA places<>+0(SB)/8, $0
DATA places<>+8(SB)/8, $1
DATA places<>+16(SB)/8, $2
DATA places<>+24(SB)/8, $3
DATA places<>+32(SB)/8, $4
DATA places<>+40(SB)/8, $5
DATA places<>+48(SB)/8, $6
DATA places<>+56(SB)/8, $7
GLOBL places<>(SB), RODATA|NOPTR, $64

#define SIXTEENS(four, loop) \
loop:                            \
	VPBROADCASTQ (R12), Y2       \
	VPSHUFB      Y6, Y2, Y2      \
	four(Y2, Y3, (R13))          \
	four(Y2, Y4, 32(R13))        \
	VPBROADCASTQ (R12)(R9*1), Y2 \
	VPSHUFB      Y6, Y2, Y2      \
	four(Y2, Y3, 64(R13))        \
	four(Y2, Y4, 96(R13))        \
	LEAQ         (R12)(R9*2), R12 \
	ADDQ         $128, R13       \
	SUBQ         $16, CX         \
	JGT          loop            \
	JMP          run

// A repeat is taken for numbers that are packed with a stride of no bits, so the two kinds need no branch.
// BX counts bytes and DX numbers. Of a run, CX is the count, R8 the width, R9 the stride, R10 the header's size and R11 its own.
TEXT ·narrowRunsKernel(SB), NOSPLIT, $0-88
	MOVQ           dst_base+0(FP), DI
	MOVQ           data_base+24(FP), SI
	MOVQ           trail+56(FP), R14
	MOVBQZX        signed+48(FP), AX
	VMOVQ          AX, X7
	VPBROADCASTQ   X7, Y7
	VPXOR          Y8, Y8, Y8
	VBROADCASTI128 lanes<>+64(SB), Y6
	XORQ           BX, BX
	XORQ           DX, DX
	CMPQ           data_len+32(FP), $2
	JLT            done

run:
	MOVBLZX (SI)(BX*1), AX
	CMPL    AX, $0x50           // a wider direct run, or another kind
	JAE     done
	MOVWLZX (SI)(BX*1), CX
	ROLW    $8, CX
	ANDL    $511, CX
	INCL    CX
	MOVL    AX, R8
	SHRL    $1, R8
	ANDL    $7, R8
	INCL    R8
	MOVL    CX, R11
	IMULL   R8, R11
	ADDL    $(2*8+7), R11
	SHRL    $3, R11
	MOVL    AX, R12             // now the same for a repeat
	ANDL    $7, R12
	ADDL    $3, R12
	MOVL    AX, R13
	ANDL    $0x38, R13
	ADDL    $8, R13
	MOVL    R13, R10
	SHRL    $3, R10
	INCL    R10
	XORL    R9, R9
	CMPL    AX, $0x40
	CMOVLCC R8, R9
	CMOVLCS R12, CX
	CMOVLCS R13, R8
	CMOVLCS R10, R11
	MOVL    $2, R10
	SBBL    $0, R10

	// Sixteen numbers go at a time, and their words are read whole.
	LEAQ  16(DX)(CX*1), AX
	CMPQ  AX, dst_len+8(FP)
	JGT   done
	LEAQ  16(BX)(R11*1), AX
	CMPQ  AX, data_len+32(FP)
	JGT   done
	TESTQ R14, R14
	JEQ   unpack
	MOVBLZX RunTrail_Count(R14), AX
	SHLL  $4, AX
	MOVQ  offset+64(FP), R12
	ADDQ  BX, R12
	MOVQ  RunTrail_Items(R14), R13
	MOVQ  R12, (RunTrail_Latest+RunStart_Offset)(R14)(AX*1)
	MOVQ  R13, (RunTrail_Latest+RunStart_Items)(R14)(AX*1)
	INCQ  RunTrail_Count(R14)
	ADDQ  CX, RunTrail_Items(R14)

unpack:
	VMOVQ        R9, X0
	VPBROADCASTQ X0, Y0
	VPMULUDQ     places<>+0(SB), Y0, Y3
	VPMULUDQ     places<>+32(SB), Y0, Y4
	NEGL         R8
	ADDL         $64, R8
	VMOVQ        R8, X5
	VPBROADCASTQ X5, Y5
	LEAQ         (SI)(BX*1), R12
	ADDQ         R10, R12
	LEAQ         (DI)(DX*8), R13
	ADDQ         R11, BX
	ADDQ         CX, DX
	CMPB         signed+48(FP), $0
	JNE          zigzags
	SIXTEENS(UNSIGNED, plain)
	SIXTEENS(FOUR, zigzags)

done:
	VZEROUPPER
	MOVQ DX, count+72(FP)
	MOVQ BX, used+80(FP)
	RET

// Y2 has the next four numbers, and Y1 four steps.
TEXT ·progressionKernel(SB), NOSPLIT, $0-48
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	VPBROADCASTQ first+24(FP), Y2
	VPBROADCASTQ step+32(FP), Y1
	VPXOR        Y8, Y8, Y8
	VPBLENDD     $0x33, Y8, Y1, Y0
	VPADDQ       Y0, Y2, Y2
	VPADDQ       Y1, Y1, Y1
	VPBLENDD     $0x0f, Y8, Y1, Y0
	VPADDQ       Y0, Y2, Y2
	VPADDQ       Y1, Y1, Y1
	ANDQ         $-8, CX
	MOVQ         CX, ret+40(FP)
	JEQ          done

next:
	VMOVDQU Y2, (DI)
	VPADDQ  Y1, Y2, Y2
	VMOVDQU Y2, 32(DI)
	VPADDQ  Y1, Y2, Y2
	ADDQ    $64, DI
	SUBQ    $8, CX
	JNE     next

done:
	VZEROUPPER
	RET

// It stops before four moments of which one is negative, is not stored as 32 bits of nanoseconds, or has a second's worth of them.
TEXT ·momentsKernel(SB), NOSPLIT, $0-96
	MOVQ         seconds_base+0(FP), DI
	MOVQ         nanos_base+24(FP), R8
	MOVQ         stored_base+48(FP), SI
	MOVQ         stored_len+56(FP), CX
	VPBROADCASTQ base+72(FP), Y4
	MOVQ         factors+80(FP), BX
	VMOVDQU      (BX), Y5
	SPLAT($999999999, Y6)
	SPLAT($0x7ffffffff, Y7)
	ANDQ         $-4, CX
	XORQ         DX, DX

next:
	CMPQ         DX, CX
	JEQ          done
	VMOVDQU      (SI)(DX*8), Y0
	VPADDQ       (DI)(DX*8), Y4, Y1
	VPSUBQ       Y0, Y7, Y2
	VPOR         Y0, Y2, Y2
	VPERMD       Y5, Y0, Y3
	VPSRLQ       $3, Y0, Y0
	VPMULUDQ     Y3, Y0, Y0
	VPSUBQ       Y0, Y6, Y3
	VPOR         Y1, Y2, Y2
	VPOR         Y3, Y2, Y2
	VTESTPD      Y2, Y2
	JNE          done
	VMOVDQU      Y1, (DI)(DX*8)
	VEXTRACTI128 $1, Y0, X1
	VSHUFPS      $0x88, X1, X0, X0
	VMOVDQU      X0, (R8)(DX*4)
	ADDQ         $4, DX
	JMP          next

done:
	VZEROUPPER
	MOVQ DX, ret+88(FP)
	RET
