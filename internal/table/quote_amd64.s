#include "textflag.h"
#include "kernels_amd64.h"

// Both kinds of quoting keep these: DX counts strings, R8 is where the quoted string starts, and DI where the block at SI goes.
// R12 is what is left of the string. R9 and R10 are the limits of out and data.
#define START_QUOTING \
	MOVQ out_base+0(FP), R8      \
	MOVQ out_cap+16(FP), R9      \
	MOVQ data_cap+64(FP), R10    \
	LEAQ -66(R8)(R9*1), R9       \
	ADDQ out_len+8(FP), R8       \
	SUBQ $64, R10                \
	MOVQ refs_base+72(FP), R13   \
	SPLAT($0x22222222, X4, Y4)   \
	XORQ DX, DX

// OPEN_STRING makes sure of room for an escape at every byte.
#define OPEN_STRING \
	CMPQ DX, refs_len+80(FP)  \
	JEQ  done                 \
	MOVL (R13)(DX*8), SI      \
	MOVL 4(R13)(DX*8), R12    \
	LEAQ (SI)(R12*1), AX      \
	CMPQ AX, R10              \
	JGT  done                 \
	LEAQ (R8)(R12*2), AX      \
	CMPQ AX, R9               \
	JGT  done                 \
	MOVB $0x22, (R8)          \
	LEAQ 1(R8), DI

// COPY_BLOCK leaves the block in Y0, and in BX how much of it is the string's.
#define COPY_BLOCK \
	VMOVDQU (SI), Y0 \
	VMOVDQU Y0, (DI) \
	MOVL    $32, BX  \
	CMPQ    R12, BX  \
	CMOVQCS R12, BX

// MAKE_WAY moves the rest of the block, after its byte CX, one on.
#define MAKE_WAY \
	INCQ    DI               \
	VMOVDQU 1(SI)(CX*1), Y1  \
	VMOVDQU Y1, 1(DI)(CX*1)

#define NEXT_BLOCK \
	ADDQ BX, SI  \
	ADDQ BX, DI  \
	SUBQ BX, R12 \
	JNE  block

// CLOSE_STRING makes a cell of what lies from R8 to DI.
#define CLOSE_STRING \
	MOVQ cells_base+24(FP), BX \
	MOVQ DI, AX                \
	SUBQ R8, AX                \
	SUBQ out_base+0(FP), R8    \
	MOVL R8, (BX)(DX*8)        \
	MOVL AX, 4(BX)(DX*8)       \
	MOVQ DI, R8                \
	INCQ DX                    \
	JMP  next

TEXT ·quoteJSONKernel(SB), NOSPLIT, $0-120
	START_QUOTING
	MOVQ escapes+96(FP), R14
	SPLAT($0x1f1f1f1f, X5, Y5)
	SPLAT($0x7f7f7f7f, X6, Y6)
	SPLAT($0x5c5c5c5c, X7, Y7)

next:
	OPEN_STRING
	ADDQ data_base+48(FP), SI

block:
	COPY_BLOCK
	VPMINUB   Y0, Y5, Y1
	VPCMPEQB  Y0, Y1, Y1
	VPCMPEQB  Y0, Y4, Y2
	VPOR      Y2, Y1, Y1
	VPCMPEQB  Y0, Y6, Y2
	VPCMPEQB  Y0, Y7, Y3
	VPOR      Y2, Y3, Y2
	VPOR      Y2, Y1, Y1
	VPMOVMSKB Y1, AX
	BZHIL     BX, AX, AX
	JNE       escape

escaped:
	NEXT_BLOCK
	MOVB $0x22, (DI)
	INCQ DI
	CLOSE_STRING

escape:
	TZCNTL  AX, CX
	MOVBLZX (SI)(CX*1), R11
	MOVBLZX (R14)(R11*1), R11
	TESTL   R11, R11
	JEQ     done
	MOVB    $0x5c, (DI)(CX*1)
	MAKE_WAY
	MOVB    R11, (DI)(CX*1)
	BLSRL   AX, AX
	JNE     escape
	JMP     escaped

done:
	VZEROUPPER
	SUBQ out_base+0(FP), R8
	MOVQ DX, count+104(FP)
	MOVQ R8, end+112(FP)
	RET

// R14 is not 0 once a string needs its quotes. One that does not starts after the first.
TEXT ·quoteCSVKernel(SB), NOSPLIT, $0-112
	START_QUOTING
	SPLAT($0x2c2c2c2c, X5, Y5)
	SPLAT($0x0a0a0a0a, X6, Y6)
	SPLAT($0x0d0d0d0d, X7, Y7)

next:
	OPEN_STRING
	XORL    R14, R14
	TESTQ   R12, R12
	CMOVLEQ SI, R14                // empty, and so quoted unless it is null
	ADDQ    data_base+48(FP), SI

block:
	COPY_BLOCK
	VPCMPEQB  Y0, Y5, Y1
	VPCMPEQB  Y0, Y6, Y2
	VPCMPEQB  Y0, Y7, Y3
	VPOR      Y2, Y1, Y1
	VPOR      Y3, Y1, Y1
	VPMOVMSKB Y1, AX
	BZHIL     BX, AX, AX
	ORL       AX, R14
	VPCMPEQB  Y0, Y4, Y1
	VPMOVMSKB Y1, AX
	BZHIL     BX, AX, AX
	JNE       double

doubled:
	NEXT_BLOCK
	MOVB $0x22, (DI)
	CMPL R14, $1
	ADCQ $0, R8
	CMPL R14, $1
	SBBQ $-1, DI
	CLOSE_STRING

double:
	ORL    AX, R14
	TZCNTL AX, CX
	MAKE_WAY
	MOVB   $0x22, (DI)(CX*1)
	BLSRL  AX, AX
	JNE    double
	JMP    doubled

done:
	VZEROUPPER
	SUBQ out_base+0(FP), R8
	MOVQ DX, count+96(FP)
	MOVQ R8, end+104(FP)
	RET
