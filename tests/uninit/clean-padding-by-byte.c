#include "padded.h"

int main(void) {
  struct padded from, to;
  set(&from);
  for (size_t i = 0; i < sizeof to + zero; i++) ((char *)&to)[i] = ((char *)&from)[i];
  if (HIDDEN(&to)->value) yes();
}
