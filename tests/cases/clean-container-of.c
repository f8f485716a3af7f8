// Goes from a member, and from a member array, back to the structure that holds it.
// expect: clean
#include <stddef.h>
#include <stdlib.h>
struct link {
  struct link *next;
};
struct item {
  long key;
  char tag[8];
  struct link link;
  long value;
};
#define OWNER(pointer, member) ((struct item *)((char *)(pointer)-offsetof(struct item, member)))
int main(int argc, char **argv) {
  struct item *item = calloc(1, sizeof *item);
  struct link *link = &item->link;
  char *tag = item->tag;
  OWNER(link, link)->key = argc;
  OWNER(tag, tag)->value = argc;
  return ((volatile struct item *)item)->key - OWNER(tag + argc - 1, tag)->value;
}
