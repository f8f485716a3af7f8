#include "common.h"

int main(void) {
  char *text = hidden(malloc(64));
  strcpy(text, "short");
  memmove(text + 8, text, 48 + zero);
  text = hidden(realloc(text, 5000));
  if (strlen(text + 8) == 5) yes();
}
