/* A harness for stb_vorbis: decodes a whole Ogg Vorbis file. */
#include <stb_vorbis.c>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  int channels, rate;
  short *samples;
  if (stb_vorbis_decode_memory(data, (int)size, &channels, &rate, &samples) >= 0) free(samples);
  return 0;
}
