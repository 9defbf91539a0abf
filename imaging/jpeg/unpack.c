//go:build cgo

/* Has libjpeg make pixels of a packed image, whose layout is in pack.c. Its bytes are not
   trusted: whatever they are, they give some pixels or an error. */

#include "decoder.h"

static uint32_t offset_of(decoder *d, int component, size_t row, size_t group) {
  uint32_t offset;
  const unsigned char *index = d->data + d->job->header_size + index_of(&d->info, component, row);
  memcpy(&offset, index + group * sizeof offset, sizeof offset);
  if (offset > d->size - d->job->header_size) bw_refuse(d, BW_CORRUPT, "its packed coefficients are damaged");
  return offset;
}

static void unpack_at(decoder *d, JBLOCKROW blocks, size_t offset) {
  const unsigned char *group = d->data + d->job->header_size + offset;
  size_t left = d->data + d->size - group;
  if (left >= GROUP_REACH) {
    bw_unpack_group(blocks, group, d->job->avx2);
  } else {
    unsigned char padded[GROUP_REACH] = {0};
    bw_unpack_group(blocks, memcpy(padded, group, left), d->job->avx2);
  }
}

/* An entry is seldom in the processor's cache, and a crop's rows lie too far apart for it to guess them. */
static void prefetch(decoder *d, int component, size_t row, size_t first, size_t last) {
  enum { LINE = 64, MOST = 256 * LINE };
  size_t from = offset_of(d, component, row, first), to = offset_of(d, component, row, last) + 3 * LINE;
  for (size_t at = from; at < to && at < from + MOST && at < d->size - d->job->header_size; at += LINE)
    __builtin_prefetch(d->data + d->job->header_size + at);
}

/* Gives libjpeg the rows that it asks for, with only the groups that the region crosses filled in. */
static JBLOCKARRAY unpack_rows(j_common_ptr common, jvirt_barray_ptr array, JDIMENSION first, JDIMENSION count,
                               boolean writable) {
  decoder *d = (decoder *)common;
  if (writable || first + count > array->height) ERREXIT(common, JERR_BAD_VIRTUAL_ACCESS);
  int c = array->component;
  const jpeg_component_info *component = &d->info.comp_info[c];
  size_t scale = d->job->shrink * component->h_samp_factor;
  size_t span = GROUP_BLOCKS * DCTSIZE * d->info.max_h_samp_factor;
  size_t left = d->job->x * scale / span, right = ((d->job->x + d->job->width) * scale - 1) / span;
  if (right >= groups_in(component->width_in_blocks)) right = groups_in(component->width_in_blocks) - 1;
  for (JDIMENSION y = first; y < first + count && y < component->height_in_blocks && left <= right; y++) {
    if (y + count < component->height_in_blocks) prefetch(d, c, y + count, left, right);
    for (size_t g = left; g <= right; g++) unpack_at(d, array->rows[y] + g * GROUP_BLOCKS, offset_of(d, c, y, g));
  }
  return array->rows + first;
}

static void unpack(decoder *d) {
  j_decompress_ptr info = &d->info;
  if (jpeg_has_multiple_scans(info) || index_of(info, info->num_components, 0) > d->size - d->job->header_size)
    bw_refuse(d, BW_CORRUPT, "its packed coefficients are damaged");
  info->mem->access_virt_barray = unpack_rows;
  info->buffered_image = TRUE;
  bw_start(d);
  info->input_scan_number = 2; /* so the first scan counts as read */
  jpeg_start_output(info, 1);
  bw_read_region(d);
}

int bw_unpack(bw_job *job, const unsigned char *packed, size_t size, unsigned char *pixels) {
  decoder d = {.job = job, .data = packed, .size = size, .out = pixels};
  return bw_run(&d, unpack);
}
