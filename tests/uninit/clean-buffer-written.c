#include "common.h"

int main(void) {
  char line[128];
  send_away(line, snprintf(line, sizeof line, "%d", sink));
}
