//go:build cgo

/* A packed image is the header of a sequential JPEG, and in place of its scan the offset of each
   group, by component and row, and then the groups. Offsets count from the header's end. */

#include "decoder.h"

typedef struct {
  decoder *d;
  unsigned char *index; /* where the offsets are */
  size_t filled, room;  /* from index on */
} packer;

static size_t header_size(j_decompress_ptr info) { return 16 + 10 + 8 + (133 + 3 + 2) * info->num_components; }

static unsigned char *put16(unsigned char *to, unsigned value) {
  to[0] = value >> 8;
  to[1] = value;
  return to + 2;
}

static unsigned char *begin_segment(unsigned char *to, int marker, unsigned size) {
  return put16(put16(to, 0xff00 | marker), 2 + size);
}

/* The header says what libjpeg made of the file's: its guess of the colours, and the tables it latched. */
static void put_header(j_decompress_ptr info, unsigned char *to) {
  enum { SOF1 = 0xc1, SOS = 0xda, DQT = 0xdb, APP14 = 0xee };
  static const unsigned char zigzag[DCTSIZE2] = {
      0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,  12, 19, 26, 33, 40, 48,
      41, 34, 27, 20, 13, 6,  7,  14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23,
      30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};
  int count = info->num_components;
  to = begin_segment(to, APP14, 12);
  memcpy(to, "Adobe\0\x64\0\0\0\0", 11);
  to[11] = info->jpeg_color_space == JCS_YCCK ? 2 : info->jpeg_color_space == JCS_YCbCr;
  to += 12;
  for (int c = 0; c < count; c++) {
    to = begin_segment(to, DQT, 1 + 2 * DCTSIZE2);
    *to++ = 0x10 | c;
    for (int k = 0; k < DCTSIZE2; k++) to = put16(to, info->comp_info[c].quant_table->quantval[zigzag[k]]);
  }
  to = begin_segment(to, SOF1, 6 + 3 * count);
  *to++ = 8;
  to = put16(put16(to, info->image_height), info->image_width);
  *to++ = count;
  for (int c = 0; c < count; c++) {
    *to++ = c + 1;
    *to++ = info->comp_info[c].h_samp_factor << 4 | info->comp_info[c].v_samp_factor;
    *to++ = c;
  }
  to = begin_segment(to, SOS, 4 + 2 * count);
  *to++ = count;
  for (int c = 0; c < count; c++) to = put16(to, (c + 1) << 8);
  memcpy(to, "\0\x3f\0", 3);
}

/* Packs one row of MCUs, and zeroes its blocks for the next. */
static void pack_band(packer *p, JDIMENSION band) {
  j_decompress_ptr info = &p->d->info;
  for (int c = 0; c < info->num_components; c++) {
    const jpeg_component_info *component = &info->comp_info[c];
    JDIMENSION first = band * component->v_samp_factor, end = first + component->v_samp_factor;
    size_t groups = groups_in(component->width_in_blocks);
    for (JDIMENSION y = first; y < end && y < component->height_in_blocks; y++) {
      JBLOCKROW row = p->d->arrays[c]->rows[y];
      unsigned char *index = p->index + index_of(info, c, y);
      for (size_t g = 0; g < groups; g++) {
        if (p->filled + GROUP_REACH > p->room) bw_refuse(p->d, BW_UNSUPPORTED, "its coefficients take too much room");
        uint32_t offset = p->filled;
        memcpy(index + g * sizeof offset, &offset, sizeof offset);
        size_t size = bw_pack_group(p->index + offset, row + g * GROUP_BLOCKS, p->d->job->avx2);
        if (size == 0) bw_refuse(p->d, BW_UNSUPPORTED, "a coefficient is out of range");
        p->filled += size;
      }
      memset(row, 0, groups * GROUP_BLOCKS * sizeof(JBLOCK));
    }
  }
}

/* A file of one scan is packed as it is read, while each band is in the processor's cache. */
static void pack(decoder *d) {
  j_decompress_ptr info = &d->info;
  size_t header = header_size(info);
  if (d->job->out_size < header) bw_refuse(d, BW_UNSUPPORTED, "its coefficients take too much room");
  packer p = {d, d->out + header, index_of(info, info->num_components, 0), d->job->out_size - header};
  info->buffered_image = TRUE;
  bw_start(d);
  JDIMENSION band = 0;
  for (int step = JPEG_REACHED_SOS; step != JPEG_REACHED_EOI; step = jpeg_consume_input(info)) {
    if (step == JPEG_SUSPENDED) bw_refuse(d, BW_TRUNCATED, "its data ends before its last pixel");
    if (step != JPEG_REACHED_SOS && !jpeg_has_multiple_scans(info)) pack_band(&p, band++);
  }
  bw_check_scanned(d);
  if (bw_smooths_blocks(info)) bw_refuse(d, BW_UNSUPPORTED, "its scans leave coefficients unfinished");
  while (band < info->total_iMCU_rows) pack_band(&p, band++);
  put_header(info, d->out);
  d->job->out_size = header + p.filled;
}

int bw_pack(bw_job *job, const unsigned char *data, size_t size, unsigned char *packed, unsigned char *spare) {
  decoder d = {.job = job, .data = data, .size = size, .out = packed, .spare = spare};
  return bw_run(&d, pack);
}
