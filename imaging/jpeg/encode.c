//go:build cgo

/* Makes the files on which unpacking is checked against decoding. */

#include "decoder.h"

typedef struct {
  struct jpeg_compress_struct info; /* first, so that callbacks can reach the rest */
  struct jpeg_error_mgr errors;
  struct jpeg_destination_mgr destination;
  jmp_buf escape;
} encoder;

static void give_up(j_common_ptr info) { longjmp(((encoder *)info)->escape, 1); }
static void say_nothing(j_common_ptr info) {}
static void do_nothing(j_compress_ptr info) {}
static boolean out_of_room(j_compress_ptr info) { longjmp(((encoder *)info)->escape, 1); }

static int encode(encoder *e, const bw_style *style, unsigned char *pixels) {
  if (setjmp(e->escape)) return 0;
  j_compress_ptr info = &e->info;
  jpeg_create_compress(info);
  info->dest = &e->destination;
  info->image_width = style->width;
  info->image_height = style->height;
  info->input_components = style->components;
  info->in_color_space = style->components == 1 ? JCS_GRAYSCALE : style->components == 3 ? JCS_RGB : JCS_CMYK;
  jpeg_set_defaults(info);
  J_COLOR_SPACE transformed = style->components == 3 ? JCS_YCbCr : JCS_YCCK;
  jpeg_set_colorspace(info, style->transformed ? transformed : info->in_color_space);
  jpeg_set_quality(info, style->quality, FALSE);
  for (int c = 0; c < style->components; c++) {
    info->comp_info[c].h_samp_factor = style->across[c];
    info->comp_info[c].v_samp_factor = style->down[c];
  }
  info->restart_interval = style->restart_interval;
  info->arith_code = style->arithmetic;
  if (style->progressive) jpeg_simple_progression(info);
  jpeg_start_compress(info, TRUE);
  for (JSAMPROW row = pixels; info->next_scanline < info->image_height; row += style->width * style->components)
    jpeg_write_scanlines(info, &row, 1);
  jpeg_finish_compress(info);
  return 1;
}

size_t bw_encode(const bw_style *style, unsigned char *pixels, unsigned char *out, size_t room) {
  encoder e = {.destination = {out, room, do_nothing, out_of_room, do_nothing}};
  e.info.err = jpeg_std_error(&e.errors);
  e.errors.error_exit = give_up;
  e.errors.output_message = say_nothing;
  int done = encode(&e, style, pixels);
  jpeg_destroy_compress(&e.info);
  return done ? room - e.destination.free_in_buffer : 0;
}
