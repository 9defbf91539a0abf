//go:build !purego

#include "textflag.h"

#define SPLAT(value, register) MOVL $value, AX; VPBROADCASTD AX, register

// func decodeAVX512(dst []int64, src []byte, lanes *[128]byte) (values, used int)
TEXT ·decodeAVX512(SB), NOSPLIT, $0-72
	MOVQ      dst_base+0(FP), DI
	MOVQ      src_base+24(FP), SI
	MOVQ      src_len+32(FP), CX
	MOVQ      lanes+48(FP), AX
	VMOVDQU64 (AX), Z8
	VMOVDQU64 64(AX), Z9
	SPLAT(0x03020100, Z10)
	SPLAT(0x80808080, Z11)
	SPLAT(0x00000001, Z12)
	SPLAT(0x80018001, Z13) // 1 and 1<<7, for pairs of bytes
	SPLAT(0x40000001, Z14) // 1 and 1<<14, for pairs of words
	SPLAT(0x10101010, Z7)
	XORQ      R8, R8       // values
	XORQ      R9, R9       // bytes used

window:
	// Load up to 64 bytes. AX gets a bit for each that ends a value.
	MOVQ       $64, DX
	CMPQ       CX, DX
	CMOVQLT    CX, DX
	MOVQ       $-1, AX
	BZHIQ      DX, AX, AX
	KMOVQ      AX, K1
	VMOVDQU8.Z (SI)(R9*1), K1, Z0
	VPMOVB2M   Z0, K2
	KMOVQ      K2, BX
	ANDNQ      AX, BX, AX
	JZ         done

	// Stop at four bytes in a row that end nothing.
	LEAQ  (BX)(BX*1), DX
	ANDQ  DX, BX
	LEAQ  (BX*4), DX
	TESTQ DX, BX
	JNZ   done

	// Z1 lists where the values start.
	LEAQ          1(AX)(AX*1), DX
	KMOVQ         DX, K3
	VPCOMPRESSB.Z Z8, K3, Z1
	POPCNTQ       AX, BX
	LEAQ          (DI)(R8*8), R10
	ADDQ          BX, R8
	LZCNTQ        AX, AX
	MOVQ          $64, DX
	SUBQ          AX, DX
	ADDQ          DX, R9
	SUBQ          DX, CX
	VMOVDQA64     Z9, Z2

sixteen:
	// Gather four bytes for each value, and clear those after its end.
	VPERMB  Z1, Z2, Z3
	VPADDB  Z10, Z3, Z3
	VPERMB  Z0, Z3, Z3
	VPANDND Z11, Z3, Z4
	VPSUBD  Z12, Z4, Z5
	VPXORD  Z5, Z4, Z4
	VPANDD  Z4, Z3, Z3
	VPANDND Z3, Z11, Z3

	// Join the groups of seven bits.
	VPMADDUBSW    Z3, Z13, Z3
	VPMADDWD      Z14, Z3, Z3
	VPMOVZXDQ     Y3, Z4
	VEXTRACTI64X4 $1, Z3, Y3
	VPMOVZXDQ     Y3, Z5
	VMOVDQU64     Z4, (R10)
	VMOVDQU64     Z5, 64(R10)
	VPADDB        Z7, Z2, Z2
	ADDQ          $128, R10
	SUBQ          $16, BX
	JG            sixteen
	TESTQ         CX, CX
	JNZ           window

done:
	VZEROUPPER
	MOVQ R8, values+56(FP)
	MOVQ R9, used+64(FP)
	RET
