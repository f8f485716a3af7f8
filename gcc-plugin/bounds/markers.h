// A marker carries a member's bound through the optimisers. It is a call of a function that touches
// no memory but might never return, so GCC keeps it in its place and optimises around it.
#ifndef RETTOKEN_PLUGIN_BOUNDS_MARKERS_H
#define RETTOKEN_PLUGIN_BOUNDS_MARKERS_H

#include "gcc-plugin/bounds/arrays.h"

namespace rettoken {

// For an access of `size` bytes at `address`, which is in element number `index`. With a size of 0
// the address is only formed, and may be that of the array's end.
gcall *index_marker(const MemberArray &array, tree index, tree address, HOST_WIDE_INT size,
                    bool write, location_t where);
// Call if that address turns out to be accessed.
void note_marker_access(gcall *marker, HOST_WIDE_INT size, bool write);

// For after a call of libc that has touched `size` bytes at `address`, in the array at `start`.
// With a `character` size, it has touched a string of those instead, of at most `size` bytes.
gcall *range_marker(const MemberArray &array, tree start, tree address, tree size, int character,
                    bool write, location_t where);

} // namespace rettoken

#endif
