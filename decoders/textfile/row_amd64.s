#include "go_asm.h"
#include "textflag.h"

// MATCH sets a bit for each of the 64 bytes in Y0 and Y1 that is a pattern's.
#define MATCH(pattern, mask) \
	VPCMPEQB  pattern, Y0, Y2 \
	VPCMPEQB  pattern, Y1, Y3 \
	VPMOVMSKB Y2, mask        \
	VPMOVMSKB Y3, AX          \
	SHLQ      $32, AX         \
	ORQ       AX, mask

// FIELD adds the one from R13 up to AX.
#define FIELD \
	CMPQ  DI, last-8(SP)       \
	JEQ   irregular            \
	MOVQ  R13, field_from(DI)  \
	MOVQ  AX, field_to(DI)     \
	MOVQ  quote+40(FP), CX     \
	MOVBLZX (SI)(R13*1), R13   \
	XORL  R11, R11             \
	CMPQ  R13, CX              \
	SETEQ R11                  \
	MOVQ  R11, field_quoting(DI) \
	LEAQ  1(AX), R13           \
	ADDQ  $field__size, DI

// DX is the position of 64 bytes, of which R8 marks the quotes, R9 the delimiters, R10 the line ends and R11 what is
// within quotes. From the bytes before them, R12 carries the latter, BX a closing quote, and R14 a place to open one.
TEXT ·rowKernel(SB), NOSPLIT, $8-89
	MOVQ         data_base+0(FP), SI
	MOVQ         start+24(FP), DX
	VPBROADCASTB delimiter+32(FP), Y4
	MOVQ         quote+40(FP), AX
	VMOVQ        AX, X5
	VPBROADCASTB X5, Y5
	MOVL         $0x0a, AX
	VMOVD        AX, X6
	VPBROADCASTB X6, Y6
	MOVL         $0x0d, AX
	VMOVD        AX, X7
	VPBROADCASTB X7, Y7
	VPCMPEQB     X8, X8, X8
	MOVQ         fields_base+48(FP), DI
	MOVQ         fields_cap+64(FP), AX
	IMULQ        $field__size, AX
	ADDQ         DI, AX
	MOVQ         AX, last-8(SP)
	MOVB         $0, doubled+88(FP)
	MOVQ         DX, R13
	XORL         R12, R12
	XORL         BX, BX
	MOVL         $1, R14

next:
	LEAQ    64(DX), AX
	CMPQ    AX, data_cap+16(FP)
	JGT     irregular
	CMPQ    DX, data_len+8(FP)
	JGE     irregular
	VMOVDQU (SI)(DX*1), Y0
	VMOVDQU 32(SI)(DX*1), Y1
	MATCH(Y5, R8)
	MATCH(Y4, R9)
	MATCH(Y6, R10)
	MATCH(Y7, R11)
	ORQ     R11, R10
	MOVQ    quote+40(FP), AX
	SARQ    $63, AX
	ANDNQ   R8, AX, R8

	// Multiplying by all ones, without carries, gives each bit the parity of the quotes up to it.
	VMOVQ      R8, X2
	VPCLMULQDQ $0, X8, X2, X2
	VMOVQ      X2, R11
	XORQ       R12, R11
	MOVQ       R11, R12
	SARQ       $63, R12
	ANDNQ      R9, R11, R9
	ANDNQ      R10, R11, R10
	BLSMSKQ    R10, CX // the row's own bytes
	ANDQ       CX, R9
	ANDQ       CX, R8

	// A closing quote must come before a delimiter, a line end, or the quote that doubles it.
	ANDNQ R8, R11, AX
	ANDQ  R8, R11
	LEAQ  (BX)(AX*2), CX
	MOVQ  AX, BX
	SHRQ  $63, BX
	TESTQ CX, R11
	JEQ   single
	MOVB  $1, doubled+88(FP)

single:
	ORQ   R9, R8
	ORQ   R10, R8
	ANDNQ CX, R8, CX
	JNE   irregular

	// An opening one must start its field, or be that double.
	ORQ   R9, AX
	LEAQ  (R14)(AX*2), CX
	MOVQ  AX, R14
	SHRQ  $63, R14
	ANDNQ R11, CX, CX
	JNE   irregular

	TESTQ DI, DI
	JEQ   listed

list:
	TZCNTQ R9, AX
	JCS    listed
	ADDQ   DX, AX
	BLSRQ  R9, R9
	FIELD
	JMP    list

listed:
	ADDQ   $64, DX
	TZCNTQ R10, AX
	JCS    next
	LEAQ   -64(DX)(AX*1), AX
	CMPQ   AX, data_len+8(FP)
	JGE    irregular
	MOVQ   AX, end+72(FP)
	TESTQ  DI, DI
	JEQ    done
	FIELD

done:
	SUBQ  fields_base+48(FP), DI
	SHRQ  $3, DI
	IMULQ $0x55555556, DI // a field is three words
	SHRQ  $32, DI
	MOVQ  DI, count+80(FP)
	VZEROUPPER
	RET

irregular:
	MOVQ $-1, end+72(FP)
	VZEROUPPER
	RET
