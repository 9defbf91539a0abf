#include <stdio.h>

#include <jpeglib.h>

enum { BW_OK, BW_CORRUPT, BW_TRUNCATED, BW_UNSUPPORTED, BW_NO_MEMORY };

typedef struct {
  unsigned image_width, image_height; /* as stored */
  unsigned x, y, width, height;       /* the region, after shrinking */
  unsigned shrink;
  int channels;
  int avx2;
  size_t stride, spare_size;
  size_t header_size; /* of a packed image */
  size_t out_size;    /* the room to write in, and then the bytes written */

  int warnings;
  char message[JMSG_LENGTH_MAX]; /* set unless the result is BW_OK */
} bw_job;

/* What a made-up JPEG is like. */
typedef struct {
  int width, height, components, quality, restart_interval;
  int across[4], down[4]; /* sampling factors */
  int transformed, progressive, arithmetic;
} bw_style;

/* From a JPEG, to the pixels of a region. */
int bw_decode(bw_job *job, const unsigned char *data, size_t size, unsigned char *pixels, unsigned char *spare);
/* From a JPEG, to a packed image less its start marker. */
int bw_pack(bw_job *job, const unsigned char *data, size_t size, unsigned char *packed, unsigned char *spare);
/* From a packed image, to the pixels of a region. */
int bw_unpack(bw_job *job, const unsigned char *packed, size_t size, unsigned char *pixels);
/* From pixels to a JPEG. Returns its size, or 0. */
size_t bw_encode(const bw_style *style, unsigned char *pixels, unsigned char *out, size_t room);
/* Comes before any job with avx2. */
void bw_make_tables(void);

const char *bw_compiled_version(void);
/* The file that libjpeg was loaded from, or NULL if it is a part of this program. */
const char *bw_library_path(void);
