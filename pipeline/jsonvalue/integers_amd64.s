//go:build !purego

#include "textflag.h"

#define SPREAD(value, x, y) \
	MOVQ         $value, AX \
	VMOVQ        AX, x      \
	VPBROADCASTQ x, y

// func readAVX2(dst []int64, list []byte, offset int) (count, following int)
TEXT ·readAVX2(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R12
	MOVQ list_base+24(FP), SI
	MOVQ list_len+32(FP), R13
	LEAQ -32(SI)(R13*1), R13  // the last place for a load
	ADDQ offset+48(FP), SI
	SPREAD(0x2c2c2c2c2c2c2c2c, X8, Y8)   // commas
	SPREAD(0x2020202020202020, X9, Y9)   // spaces
	SPREAD(0x3030303030303030, X10, Y10) // zeros
	SPREAD(0x0909090909090909, X11, Y11)
	SPREAD(0x010a010a010a010a, X12, Y12) // 10 and 1, as bytes
	SPREAD(0x0001006400010064, X13, Y13) // 100 and 1, as words
	SPREAD(10000, X14, Y14)

loop:
	CMPQ R12, $4
	JLT  done
	CMPQ SI, R13
	JHI  done

	// R8 to R11 are the places of the first four commas.
	VMOVDQU   (SI), Y0
	VPCMPEQB  Y8, Y0, Y1
	VPMOVMSKB Y1, AX
	TZCNTL    AX, R8
	BLSRL     AX, BX
	TZCNTL    BX, R9
	BLSRL     BX, BX
	TZCNTL    BX, R10
	BLSRL     BX, BX
	JZ        done
	TZCNTL    BX, R11

	// Up to the fourth there may be only digits, spaces, and commas that follow a digit.
	VPCMPEQB  Y9, Y0, Y2
	VPSUBB    Y10, Y0, Y0
	VPMINUB   Y11, Y0, Y3
	VPCMPEQB  Y0, Y3, Y3
	VPMOVMSKB Y3, CX
	VPMOVMSKB Y2, DX
	ORL       CX, DX
	ADDL      CX, CX
	ANDL      AX, CX
	ORL       CX, DX
	BLSMSKL   BX, BX
	ANDNL     BX, DX, DX
	JNZ       done

	// Each quadword takes the eight bytes before a comma. Y1 marks all but its last run of digits.
	VMOVQ       -8(SI)(R8*1), X0
	VPINSRQ     $1, -8(SI)(R9*1), X0, X0
	VMOVQ       -8(SI)(R10*1), X1
	VPINSRQ     $1, -8(SI)(R11*1), X1, X1
	VINSERTI128 $1, X1, Y0, Y0
	VPCMPGTB    Y0, Y10, Y1
	VPSRLQ      $8, Y1, Y2
	VPOR        Y2, Y1, Y1
	VPSRLQ      $16, Y1, Y2
	VPOR        Y2, Y1, Y1
	VPSRLQ      $32, Y1, Y2
	VPOR        Y2, Y1, Y1
	VPMOVMSKB   Y1, AX
	NOTL        AX
	TESTL       $0x01010101, AX // Eight digits may be the end of more.
	JNZ         done

	// Neighbouring digits are joined in pairs, the pairs in fours, and the fours in one.
	VPSUBB     Y10, Y0, Y0
	VPANDN     Y0, Y1, Y0
	VPMADDUBSW Y12, Y0, Y0
	VPMADDWD   Y13, Y0, Y0
	VPSRLQ     $32, Y0, Y1
	VPMULUDQ   Y14, Y0, Y0
	VPADDQ     Y1, Y0, Y0
	VMOVDQU    Y0, (DI)

	ADDQ $32, DI
	SUBQ $4, R12
	LEAQ 1(SI)(R11*1), SI
	JMP  loop

done:
	VZEROUPPER
	MOVQ dst_len+8(FP), AX
	SUBQ R12, AX
	MOVQ AX, count+56(FP)
	SUBQ list_base+24(FP), SI
	MOVQ SI, following+64(FP)
	RET
