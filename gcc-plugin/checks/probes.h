// Chooses the statements that look for poison in an access's bytes.
#ifndef RETTOKEN_PLUGIN_CHECKS_PROBES_H
#define RETTOKEN_PLUGIN_CHECKS_PROBES_H

#include "gcc-plugin/checks/redundancy.h"

namespace rettoken {

// Makes the checks of one function. A probe leaves the address of the byte that it has compared in
// a register, and later probes of the same object start from there.
class Prober {
public:
  // Accesses must come after those that dominate them.
  gimple_seq check(const Needed &needed);

private:
  // The address of the top byte of the word that holds the byte at `place` from an access's
  // pointer.
  struct Mark {
    tree address;
    HOST_WIDE_INT place;
    basic_block block;
  };

  const Mark *mark_for(const Needed &needed, HOST_WIDE_INT from, HOST_WIDE_INT to) const;
  gasm *probe(const Needed &needed, tree address, HOST_WIDE_INT from, HOST_WIDE_INT place);

  std::map<unsigned, std::vector<Mark>> marks_; // by the range whose check has left them
};

// The check of an access that has nothing to do with others.
gimple_seq check_of(const Access &access);

} // namespace rettoken

#endif
