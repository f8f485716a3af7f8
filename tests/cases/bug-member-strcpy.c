// A string is copied into a member array and runs on into the next member.
// expect: intra-object-overflow
// asan: fails
#include <stdlib.h>
#include <string.h>
struct user {
  char name[8];
  char home[40];
  int admin;
};
__attribute__((noipa)) static void rename_user(struct user *user, const char *name) {
  strcpy(user->name, name); // BUG
}
int main(void) {
  struct user *user = calloc(1, sizeof *user);
  rename_user(user, "eleven char");
  return user->admin;
}
