#include <stdio.h>

#include <jpeglib.h>

enum { BW_OK, BW_CORRUPT, BW_TRUNCATED, BW_UNSUPPORTED, BW_NO_MEMORY };

typedef struct {
  unsigned image_width, image_height; /* as stored */
  unsigned x, y, width, height;       /* the region, after shrinking */
  unsigned shrink;
  int channels;
  size_t stride, spare_size;

  int warnings;
  char message[JMSG_LENGTH_MAX]; /* set unless the result is BW_OK */
} bw_job;

int bw_decode(bw_job *job, const unsigned char *data, size_t size, unsigned char *pixels, unsigned char *spare);
const char *bw_compiled_version(void);
/* The file that libjpeg was loaded from, or NULL if it is a part of this program. */
const char *bw_library_path(void);
