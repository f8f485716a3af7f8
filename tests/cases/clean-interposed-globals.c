// Program and checked library share globals by copy relocation and by interposition.
// expect: clean
// library: checked
// link: yes
// asan: fails, it reports two definitions
#include "cases.h"
extern char copied[13], twice[];
extern const char constant[5];
void use(void);

#ifdef LIBRARY
char copied[13] = {1}, twice[5] = {2};
const char constant[5] = "four";
void use(void) { fill(copied, 13), fill(twice, 5); }
#else
char twice[200] = {3};
int main(void) {
  CHECK(copied[0] == 1 && twice[0] == 3 && hide(constant)[3] == 'r');
  for (int i = 1; i < 200; i++) CHECK(hide(twice)[i] == 0);
  use();
  fill(copied, 13), fill(twice, 200);
  return 0;
}
#endif
