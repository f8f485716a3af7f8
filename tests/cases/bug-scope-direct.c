// Reads a scalar after its scope, through a pointer that the optimiser can follow.
// expect: stack-use-after-scope
int main(int argc, char **argv) {
  int *pointer;
  {
    int value = argc;
    pointer = &value;
  }
  return *pointer; // BUG
}
