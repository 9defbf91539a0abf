/* What decoding, packing and unpacking share. */

#include "shim.h"

#include <jerror.h>
#include <setjmp.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  struct jpeg_decompress_struct info; /* first, so that callbacks can reach the rest */
  struct jpeg_error_mgr errors;
  jmp_buf escape;
  bw_job *job;
  const unsigned char *data;
  size_t size;
  unsigned char *out;
  unsigned char *spare; /* job->spare_size bytes */
  int status;
  /* One for each component, if libjpeg keeps coefficients. */
  jvirt_barray_ptr arrays[MAX_COMPONENTS];
  int array_count;
} decoder;

/* One component's blocks. Each row has whole groups. */
struct jvirt_barray_control {
  int component;
  JDIMENSION height;
  JBLOCKROW rows[];
};

/* Runs a task on a decoder that has read the header, and gives the status. */
int bw_run(decoder *d, void (*task)(decoder *));
_Noreturn void bw_refuse(decoder *d, int status, const char *reason);
void bw_start(decoder *d);
int bw_smooths_blocks(j_decompress_ptr info);
void bw_check_scanned(decoder *d);
void bw_read_region(decoder *d);

/* A group is 8 blocks of a row. It has the width in bits, 0 to 12, of each of the 64 frequencies, and
   then each frequency's 8 values, which take that many bytes. Frequencies come in pairs that
   share a byte of widths: the same column of a block's rows 0 and 1, then of 2 and 3, and so on. */
enum {
  GROUP_BLOCKS = 8,
  GROUP_WIDTHS = DCTSIZE2 / 2,
  /* The bytes from its start that reading or writing a group may touch, whatever they hold. */
  GROUP_REACH = GROUP_WIDTHS + 16 * DCTSIZE2 + 16,
};

/* Returns the group's size, or 0 if a value has more than 12 bits. */
size_t bw_pack_group(unsigned char *group, JBLOCKROW blocks, int avx2);
void bw_unpack_group(JBLOCKROW blocks, const unsigned char *group, int avx2);

static inline size_t groups_in(size_t blocks) { return (blocks + GROUP_BLOCKS - 1) / GROUP_BLOCKS; }

/* The place in the index of a row's first group. Row 0 of the component after the last gives the index's size. */
static inline size_t index_of(j_decompress_ptr info, int component, size_t row) {
  size_t groups = row ? row * groups_in(info->comp_info[component].width_in_blocks) : 0;
  for (int c = 0; c < component; c++)
    groups += info->comp_info[c].height_in_blocks * groups_in(info->comp_info[c].width_in_blocks);
  return groups * sizeof(uint32_t);
}
