/* A vector holds two rows of one block or, once transposed, a pair of frequencies of all 8 blocks. */

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define UNROLLED _Pragma("GCC unroll 8")
#define LOAD(from) _mm256_loadu_si256((const __m256i *)(from))

/* Both tables are indexed by a pair's byte of widths. */
static _Alignas(32) struct {
  uint8_t bytes[32];         /* the two that hold each value */
  uint16_t up[16], down[16]; /* multipliers that shift it to the top, and down with its sign */
} spreading[256];

static _Alignas(32) struct {
  uint16_t mask[16], twos[16]; /* twos multiplies every second value past its neighbour */
  uint64_t two_widths[4];
} joining[256];

void bw_make_tables(void) {
  for (int widths = 0; widths < 256; widths++)
    for (int lane = 0; lane < 16; lane++) {
      int width = lane < 8 ? widths & 15 : widths >> 4, start = lane % 8 * width;
      if (width == 11 || width > MAX_WIDTH) continue;
      spreading[widths].bytes[2 * lane] = start / 8;
      spreading[widths].bytes[2 * lane + 1] = start / 8 + 1;
      spreading[widths].up[lane] = 1 << (16 - width - start % 8);
      spreading[widths].down[lane] = 1 << width;
      joining[widths].mask[lane] = (1 << width) - 1;
      joining[widths].twos[lane] = lane % 2 ? 1 << width : 1;
      joining[widths].two_widths[lane / 4] = 2 * width;
    }
}

/* Three perfect shuffles transpose each half's 8 by 8 values. */
AVX2 static inline void transpose(__m256i v[8]) {
  UNROLLED for (int round = 0; round < 3; round++) {
    __m256i mixed[8];
    UNROLLED for (int i = 0; i < 4; i++) {
      mixed[2 * i] = _mm256_unpacklo_epi16(v[i], v[i + 4]);
      mixed[2 * i + 1] = _mm256_unpackhi_epi16(v[i], v[i + 4]);
    }
    UNROLLED for (int i = 0; i < 8; i++) v[i] = mixed[i];
  }
}

AVX2 static void unpack_avx2(JBLOCKROW blocks, const unsigned char *group) {
  const unsigned char *from = group + GROUP_WIDTHS;
  for (int place = 0; place < DCTSIZE2; place += 2 * DCTSIZE, group += DCTSIZE) {
    __m256i v[8];
    UNROLLED for (int i = 0; i < 8; i++) {
      size_t widths = group[i];
      const unsigned char *second = from + (widths & 15);
      __m256i bits = _mm256_castsi128_si256(_mm_loadu_si128((const __m128i *)from));
      bits = _mm256_inserti128_si256(bits, _mm_loadu_si128((const __m128i *)second), 1);
      from = second + (widths >> 4);
      bits = _mm256_shuffle_epi8(bits, LOAD(spreading[widths].bytes));
      bits = _mm256_mullo_epi16(bits, LOAD(spreading[widths].up));
      v[i] = _mm256_mulhi_epi16(bits, LOAD(spreading[widths].down));
    }
    transpose(v);
    UNROLLED for (int b = 0; b < 8; b++) _mm256_storeu_si256((__m256i *)&blocks[b][place], v[b]);
  }
}

/* width_of, for 16 frequencies. */
AVX2 static inline __m256i widths_of(const __m256i v[8]) {
  __m256i bits = _mm256_setzero_si256();
  UNROLLED for (int b = 0; b < 8; b++) bits |= v[b] ^ _mm256_add_epi16(v[b], v[b]);
  const __m256i lengths = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4));
  __m256i widths = _mm256_setzero_si256();
  UNROLLED for (int shift = 0; shift < 16; shift += 4) {
    __m256i length = _mm256_shuffle_epi8(lengths, _mm256_srli_epi16(bits, shift) & _mm256_set1_epi16(15));
    __m256i unless_zero = _mm256_sign_epi16(_mm256_add_epi16(length, _mm256_set1_epi16(shift)), length);
    widths = _mm256_max_epi16(widths, unless_zero);
  }
  return _mm256_sub_epi16(widths, _mm256_cmpeq_epi16(widths, _mm256_set1_epi16(11)));
}

/* Moves each half's 8 values together: in twos, in fours, then all. */
AVX2 static inline __m256i join(__m256i values, size_t widths) {
  __m256i two = LOAD(joining[widths].two_widths), four = _mm256_add_epi64(two, two);
  __m256i twos = _mm256_madd_epi16(values & LOAD(joining[widths].mask), LOAD(joining[widths].twos));
  __m256i fours = (twos & _mm256_set1_epi64x(UINT32_MAX)) | _mm256_sllv_epi64(_mm256_srli_epi64(twos, 32), two);
  __m256i low = fours | _mm256_sllv_epi64(_mm256_bsrli_epi128(fours, 8), four);
  __m256i high = _mm256_srlv_epi64(fours, _mm256_sub_epi64(_mm256_set1_epi64x(64), four));
  return _mm256_blend_epi32(low, high, 0xcc);
}

AVX2 static size_t pack_avx2(unsigned char *group, JBLOCKROW blocks) {
  unsigned char *to = group + GROUP_WIDTHS;
  for (int place = 0; place < DCTSIZE2; place += 2 * DCTSIZE) {
    __m256i v[8];
    UNROLLED for (int b = 0; b < 8; b++) v[b] = LOAD(&blocks[b][place]);
    __m256i wide = widths_of(v);
    if (_mm256_movemask_epi8(_mm256_cmpgt_epi16(wide, _mm256_set1_epi16(MAX_WIDTH)))) return 0;
    __m128i paired = _mm256_castsi256_si128(wide) | _mm_slli_epi16(_mm256_extracti128_si256(wide, 1), 4);
    uint64_t widths = _mm_cvtsi128_si64(_mm_packus_epi16(paired, paired));
    memcpy(group + place / 2, &widths, sizeof widths);
    if (widths == 0) continue;
    transpose(v);
    UNROLLED for (int i = 0; i < 8; i++, widths >>= 8) {
      __m256i bits = join(v[i], widths & 255);
      _mm_storeu_si128((__m128i *)to, _mm256_castsi256_si128(bits));
      to += widths & 15;
      _mm_storeu_si128((__m128i *)to, _mm256_extracti128_si256(bits, 1));
      to += widths >> 4 & 15;
    }
  }
  return to - group;
}
