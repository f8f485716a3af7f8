/* A libFuzzer-style harness that decodes a PNG image from memory. */
#include <stdint.h>
#include <string.h>

#include "png.h"

enum { MAX_SIDE = 256, MAX_CHUNK_BYTES = 1 << 16 };

struct input {
  const uint8_t *next;
  size_t left;
};

static void read_input(png_structp png, png_bytep out, size_t size) {
  struct input *input = png_get_io_ptr(png);

  if (size > input->left) png_error(png, "truncated");
  memcpy(out, input->next, size);
  input->next += size;
  input->left -= size;
}

static void give_up(png_structp png, png_const_charp message) {
  (void)message;
  png_longjmp(png, 1);
}

static void ignore(png_structp png, png_const_charp message) {
  (void)png;
  (void)message;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct input input = {data, size};
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, ignore);
  png_infop info = png_create_info_struct(png);

  if (!info) {
    png_destroy_read_struct(&png, NULL, NULL);
    return 0;
  }
  if (setjmp(png_jmpbuf(png)) == 0) {
    png_set_read_fn(png, &input, read_input);
    /* Mutated inputs would otherwise all end at their first checksum. */
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_set_user_limits(png, MAX_SIDE, MAX_SIDE);
    png_set_chunk_malloc_max(png, MAX_CHUNK_BYTES);
    png_read_png(png, info, PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_GRAY_TO_RGB, NULL);
  }
  png_destroy_read_struct(&png, &info, NULL);
  return 0;
}
