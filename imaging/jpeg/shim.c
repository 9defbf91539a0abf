//go:build cgo

/* libjpeg reports failure by longjmp, which must not cross a Go frame, so a whole decode is one call. */

#define _GNU_SOURCE /* for dladdr */

#include "decoder.h"

#include <dlfcn.h>

#define QUOTE(x) #x
#define TEXT(x) QUOTE(x)

const char *bw_compiled_version(void) { return TEXT(LIBJPEG_TURBO_VERSION); }

/* A message's text lies in the library itself, where a function's address may be a stub in this program. */
const char *bw_library_path(void) {
  struct jpeg_error_mgr errors;
  Dl_info library, program;
  if (!dladdr(jpeg_std_error(&errors)->jpeg_message_table[0], &library)) return NULL;
  if (!dladdr((void *)bw_library_path, &program)) return NULL;
  return library.dli_fbase == program.dli_fbase ? NULL : library.dli_fname;
}

void bw_refuse(decoder *d, int status, const char *reason) {
  snprintf(d->job->message, sizeof d->job->message, "%s", reason);
  d->status = status;
  longjmp(d->escape, 1);
}

static void on_error(j_common_ptr info) {
  decoder *d = (decoder *)info;
  char reason[JMSG_LENGTH_MAX];
  info->err->format_message(info, reason);
  switch (info->err->msg_code) {
  case JWRN_JPEG_EOF:
  case JWRN_HIT_MARKER:
    bw_refuse(d, BW_TRUNCATED, "its data ends before its last pixel");
    break;
  case JERR_FRACT_SAMPLE_NOTIMPL:
  case JERR_IMAGE_TOO_BIG:
  case JERR_NOT_COMPILED:
  case JERR_SOF_UNSUPPORTED:
  case JERR_CONVERSION_NOTIMPL:
    bw_refuse(d, BW_UNSUPPORTED, reason);
    break;
  case JERR_OUT_OF_MEMORY:
    bw_refuse(d, BW_NO_MEMORY, reason);
    break;
  default:
    bw_refuse(d, BW_CORRUPT, reason);
  }
}

/* After most of its warnings libjpeg goes on with made-up pixels. These are the harmless ones. */
static void on_message(j_common_ptr info, int level) {
  if (level >= 0) return;
  switch (info->err->msg_code) {
  case JWRN_EXTRANEOUS_DATA:
  case JWRN_ADOBE_XFORM:
  case JWRN_JFIF_MAJOR:
  case JWRN_NOT_SEQUENTIAL:
  case JWRN_BOGUS_PROGRESSION:
    ((decoder *)info)->job->warnings++;
    break;
  default:
    on_error(info);
  }
}

/* A file of several scans needs all its coefficients at once. They go in the caller's
   memory, because malloc would either keep that much for every thread or map it anew each time. */
static JBLOCKROW take_spare(decoder *d, size_t blocks) {
  size_t gap = -(uintptr_t)d->spare % 32 /* for AVX2 */, size = sizeof(JBLOCK) * blocks;
  if (gap + size > d->job->spare_size) bw_refuse(d, BW_CORRUPT, "its header is ambiguous");
  JBLOCKROW taken = (JBLOCKROW)(d->spare + gap);
  d->spare += gap + size;
  d->job->spare_size -= gap + size;
  return taken;
}

/* With one scan, all bands of the image share the memory of one. */
static jvirt_barray_ptr make_coefficients(j_common_ptr info, int pool, boolean zeroed, JDIMENSION width,
                                          JDIMENSION height, JDIMENSION most_rows) {
  decoder *d = (decoder *)info;
  if (d->array_count == d->info.num_components) ERREXIT(info, JERR_BAD_VIRTUAL_ACCESS);
  int whole = jpeg_has_multiple_scans(&d->info);
  size_t stride = groups_in(width) * GROUP_BLOCKS, kept = whole ? height : most_rows;
  JBLOCKROW blocks = whole ? take_spare(d, stride * kept) : info->mem->alloc_barray(info, pool, stride * kept, 1)[0];
  memset(blocks, 0, sizeof(JBLOCK) * stride * kept);
  jvirt_barray_ptr array = info->mem->alloc_small(info, pool, sizeof *array + height * sizeof(JBLOCKROW));
  array->component = d->array_count;
  array->height = height;
  for (size_t y = 0; y < height; y++) array->rows[y] = blocks + y % kept * stride;
  return d->arrays[d->array_count++] = array;
}

static JBLOCKARRAY find_coefficients(j_common_ptr info, jvirt_barray_ptr array, JDIMENSION first, JDIMENSION count,
                                     boolean writable) {
  if (first + count > array->height) ERREXIT(info, JERR_BAD_VIRTUAL_ACCESS);
  return array->rows + first;
}

static J_COLOR_SPACE output_space(const decoder *d) {
  if (d->info.num_components == 4) return JCS_CMYK;
  if (d->job->channels == 1) return JCS_GRAYSCALE;
  return d->job->channels == 3 ? JCS_EXT_RGB : JCS_EXT_RGBA;
}

void bw_start(decoder *d) {
  j_decompress_ptr info = &d->info;
  info->out_color_space = output_space(d);
  info->scale_num = 1;
  info->scale_denom = d->job->shrink;
  if (info->image_width != d->job->image_width || info->image_height != d->job->image_height)
    bw_refuse(d, BW_CORRUPT, "its header is ambiguous");
  jpeg_start_decompress(info);
  if (info->output_components != d->job->channels) bw_refuse(d, BW_CORRUPT, "its header is ambiguous");
}

void bw_check_scanned(decoder *d) {
  j_decompress_ptr info = &d->info;
  for (int c = 0; c < info->num_components; c++)
    if (info->comp_info[c].quant_table == NULL) bw_refuse(d, BW_TRUNCATED, "a colour component has no scan");
}

/* Where a progressive file leaves low frequencies unfinished, libjpeg guesses them
   from neighbouring blocks, and guesses differently at the edge of a crop. */
int bw_smooths_blocks(j_decompress_ptr info) {
  if (info->coef_bits == NULL) return 0;
  for (int c = 0; c < info->num_components; c++)
    for (int k = 0; k < 10; k++)
      if (info->coef_bits[c][k] != 0) return 1;
  return 0;
}

static void copy_region(decoder *d) {
  j_decompress_ptr info = &d->info;
  const bw_job *job = d->job;
  JSAMPARRAY row = info->mem->alloc_sarray((j_common_ptr)info, JPOOL_IMAGE, info->output_width * job->channels, 1);
  for (unsigned y = 0; y < job->y + job->height; y++) {
    jpeg_read_scanlines(info, row, 1);
    if (y >= job->y)
      memcpy(d->out + (y - job->y) * job->stride, row[0] + job->x * job->channels, job->width * job->channels);
  }
}

void bw_read_region(decoder *d) {
  j_decompress_ptr info = &d->info;
  const bw_job *job = d->job;
  JDIMENSION x = job->x, width = job->width;
  jpeg_crop_scanline(info, &x, &width);
  if (x != job->x || width != job->width) bw_refuse(d, BW_CORRUPT, "its header is ambiguous");
  if (job->y > 0) jpeg_skip_scanlines(info, job->y);

  enum { BAND = MAX_SAMP_FACTOR }; /* the most rows that one call gives */
  JSAMPROW rows[BAND];
  for (unsigned done = 0; done < job->height;) {
    unsigned count = job->height - done < BAND ? job->height - done : BAND;
    for (unsigned i = 0; i < count; i++) rows[i] = d->out + (done + i) * job->stride;
    done += jpeg_read_scanlines(info, rows, count);
  }
}

static void attempt(decoder *d, void (*task)(decoder *)) {
  if (setjmp(d->escape)) return;
  jpeg_create_decompress(&d->info);
  d->info.mem->request_virt_barray = make_coefficients;
  d->info.mem->access_virt_barray = find_coefficients;
  jpeg_mem_src(&d->info, d->data, d->size);
  jpeg_read_header(&d->info, TRUE);
  task(d);
}

/* A decompressor keeps its tables from one file to the next, so each file gets a new one. */
int bw_run(decoder *d, void (*task)(decoder *)) {
  d->info.err = jpeg_std_error(&d->errors);
  d->errors.error_exit = on_error;
  d->errors.emit_message = on_message;
  attempt(d, task);
  jpeg_destroy_decompress(&d->info);
  return d->status;
}

static void decode(decoder *d) {
  bw_start(d);
  bw_check_scanned(d);
  if (bw_smooths_blocks(&d->info))
    copy_region(d);
  else
    bw_read_region(d);
  if (d->info.output_scanline == d->info.output_height) jpeg_finish_decompress(&d->info);
}

int bw_decode(bw_job *job, const unsigned char *data, size_t size, unsigned char *pixels, unsigned char *spare) {
  decoder d = {.job = job, .data = data, .size = size, .out = pixels, .spare = spare};
  return bw_run(&d, decode);
}
