#include "common.h"

struct node {
  int value;
  struct node *next;
};

int main(void) {
  struct node *node = hidden(malloc(sizeof *node));
  node->value = 1;
  if (HIDDEN(node)->next) // use
    yes();
}
