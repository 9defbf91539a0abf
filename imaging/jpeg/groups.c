//go:build cgo

/* These kernels are in C because libjpeg asks for blocks from inside a decode. Both twins give the same bytes. */

#include "decoder.h"

enum { MAX_WIDTH = 12 };

/* Where the first frequency of a pair is in a block. The second is a row below. */
static int place_of(int pair) { return pair / DCTSIZE * 2 * DCTSIZE + pair % DCTSIZE; }

/* Only a width that keeps each value within two bytes can be unpacked in 16-bit lanes, and 11 does not. */
static int width_of(JBLOCKROW blocks, int place) {
  unsigned bits = 0;
  for (int b = 0; b < GROUP_BLOCKS; b++) bits |= (uint16_t)(blocks[b][place] ^ 2 * blocks[b][place]);
  int width = bits ? 32 - __builtin_clz(bits) : 0;
  return width == 11 ? 12 : width;
}

static unsigned char *put_values(unsigned char *to, JBLOCKROW blocks, int place, int width) {
  uint32_t pending = 0;
  int count = 0;
  for (int b = 0; b < GROUP_BLOCKS; b++) {
    pending |= (blocks[b][place] & ((1u << width) - 1)) << count;
    for (count += width; count >= 8; count -= 8, pending >>= 8) *to++ = pending;
  }
  return to;
}

static size_t pack_portable(unsigned char *group, JBLOCKROW blocks) {
  unsigned char *to = group + GROUP_WIDTHS;
  for (int pair = 0; pair < GROUP_WIDTHS; pair++) {
    int place = place_of(pair), first = width_of(blocks, place), second = width_of(blocks, place + DCTSIZE);
    if (first > MAX_WIDTH || second > MAX_WIDTH) return 0;
    group[pair] = first | second << 4;
    if (first) to = put_values(to, blocks, place, first);
    if (second) to = put_values(to, blocks, place + DCTSIZE, second);
  }
  return to - group;
}

static uint64_t little_endian(const unsigned char *from) {
  uint64_t bits;
  memcpy(&bits, from, sizeof bits);
  return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? bits : __builtin_bswap64(bits);
}

static inline void get_values(JBLOCKROW blocks, int place, const unsigned char *from, int width) {
  if (width == 0) return;
  /* Each half has four values, with the last one at its top. */
  uint64_t low = little_endian(from) << (64 - 4 * width);
  uint64_t high = little_endian(from + width / 2) << (64 - 4 * width - width % 2 * 4);
#pragma GCC unroll 4
  for (int b = 3; b >= 0; b--, low <<= width, high <<= width) {
    blocks[b][place] = (int64_t)low >> (64 - width);
    blocks[b + 4][place] = (int64_t)high >> (64 - width);
  }
}

static void unpack_portable(JBLOCKROW blocks, const unsigned char *group) {
  memset(blocks, 0, GROUP_BLOCKS * sizeof(JBLOCK));
  const unsigned char *from = group + GROUP_WIDTHS;
  for (int pair = 0; pair < GROUP_WIDTHS; pair++) {
    int first = group[pair] & 15, second = group[pair] >> 4;
    get_values(blocks, place_of(pair), from, first);
    get_values(blocks, place_of(pair) + DCTSIZE, from + first, second);
    from += first + second;
  }
}

#ifdef __x86_64__
#include "groups_avx2.h"
#else
void bw_make_tables(void) {}
#define pack_avx2 pack_portable
#define unpack_avx2 unpack_portable
#endif

size_t bw_pack_group(unsigned char *group, JBLOCKROW blocks, int avx2) {
  return avx2 ? pack_avx2(group, blocks) : pack_portable(group, blocks);
}

void bw_unpack_group(JBLOCKROW blocks, const unsigned char *group, int avx2) {
  if (avx2)
    unpack_avx2(blocks, group);
  else
    unpack_portable(blocks, group);
}
