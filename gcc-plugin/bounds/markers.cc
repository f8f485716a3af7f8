#include "gcc-plugin/bounds/markers.h"

#include "gcc-plugin/arch/x86_64/check_code.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/base/values.h"
#include "gcc-plugin/bounds/bounds.h"

namespace rettoken {
namespace {

// What a marker stands for. Its first argument is the number of one of these.
struct Site {
  MemberArray array;
  bool is_range, write;
  HOST_WIDE_INT size; // of the access, or of a string's characters
};
std::vector<Site> sites;

// The arguments after that.
enum { index_argument = 1, element_argument };
enum { start_argument = 1, address_argument, size_argument };

const char marker_prefix[] = "rettoken.";

gcall *make_marker(const Site &site, std::vector<tree> arguments, location_t where) {
  arguments.insert(arguments.begin(), size_int(sites.size()));
  sites.push_back(site);
  bool reads_string = site.is_range && site.size;
  std::string name = std::string(marker_prefix) + (reads_string ? "string" : "bound");
  tree decl =
      opaque_function(name.c_str(), build_varargs_function_type_list(void_type_node, NULL_TREE));
  DECL_PURE_P(decl) = reads_string;
  TREE_READONLY(decl) = !reads_string;
  DECL_LOOPING_CONST_OR_PURE_P(decl) = 1;
  auto_vec<tree> values;
  for (tree argument : arguments) values.safe_push(argument);
  gcall *call = gimple_build_call_vec(decl, values);
  gimple_set_location(call, where);
  suppress_warning(call);
  return call;
}

Site *site_of(gimple *statement) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  if (!callee || !is_opaque_function(callee) || !startswith(symbol_of(callee), marker_prefix))
    return nullptr;
  return &sites.at(tree_to_uhwi(gimple_call_arg(statement, 0)));
}

// The least index that is suspect. The runtime lets large ones pass if the array is open-ended.
unsigned HOST_WIDE_INT limit_of(const Site &site) {
  if (site.array.open_ended) return bound_limit - 1;
  return site.array.size / site.array.unit + (site.size == 0);
}

bool is_needless(gimple *marker, const Site &site) {
  if (!site.is_range) return upper_bound(gimple_call_arg(marker, index_argument)) < limit_of(site);
  return operand_equal_p(gimple_call_arg(marker, start_argument),
                         gimple_call_arg(marker, address_argument), 0) &&
         (site.array.open_ended || upper_bound(gimple_call_arg(marker, size_argument)) <=
                                       static_cast<unsigned HOST_WIDE_INT>(site.array.size));
}

unsigned flags_of(const Site &site) {
  return site.array.origin | (site.write ? RETTOKEN_BOUND_WRITE : 0) |
         (site.array.open_ended ? RETTOKEN_BOUND_OPEN_ENDED : 0);
}

gimple_seq index_check(gimple *marker, const Site &site) {
  gimple_seq steps = nullptr;
  Bound bound = {flags_of(site), site.array.unit, site.size ? site.size : site.array.unit,
                 site.array.name};
  tree byte = byte_at(address_of_bytes(gimple_call_arg(marker, element_argument), &steps), 0);
  Comparison comparison = {gimple_call_arg(marker, index_argument), size_int(limit_of(site))};
  gimple_seq_add_stmt(&steps, bound_check(bound, byte, comparison, size_int(site.array.size),
                                          gimple_location(marker)));
  return steps;
}

gimple_seq range_check(gimple *marker, const Site &site) {
  const std::string &name = site.array.name;
  unsigned flags = flags_of(site) | site.size << RETTOKEN_BOUND_CHARACTER_SHIFT;
  return runtime_call("member_range",
                      {gimple_call_arg(marker, address_argument),
                       gimple_call_arg(marker, size_argument),
                       gimple_call_arg(marker, start_argument), size_int(site.array.size),
                       size_int(site.array.unit << RETTOKEN_BOUND_UNIT_SHIFT | flags),
                       build_string_literal(name.size() + 1, name.c_str())},
                      gimple_location(marker));
}

// The index markers that have been made checks, by the name that holds their index.
using Compared = std::map<tree, std::vector<std::pair<basic_block, const Site *>>>;

// Whether an index has been compared with as low a limit on every path here, as in `s->a[i]++`. If
// not, this notes that it is about to be. The runtime lets some indices of an open-ended array
// pass.
bool is_repeated(gimple *marker, const Site &site, Compared *compared) {
  tree index = gimple_call_arg(marker, index_argument);
  if (site.is_range || site.array.open_ended || TREE_CODE(index) != SSA_NAME) return false;
  calculate_dominance_info(CDI_DOMINATORS);
  auto &earlier = (*compared)[index];
  for (auto [block, other] : earlier)
    if (other->array.name == site.array.name && limit_of(*other) <= limit_of(site) &&
        dominated_by_p(CDI_DOMINATORS, gimple_bb(marker), block))
      return true;
  earlier.emplace_back(gimple_bb(marker), &site);
  return false;
}

} // namespace

gcall *index_marker(const MemberArray &array, tree index, tree address, HOST_WIDE_INT size,
                    bool write, location_t where) {
  return make_marker({array, false, write, size}, {index, address}, where);
}

void note_marker_access(gcall *marker, HOST_WIDE_INT size, bool write) {
  Site *site = site_of(marker);
  site->size = size;
  site->write |= write;
}

gcall *range_marker(const MemberArray &array, tree start, tree address, tree size, int character,
                    bool write, location_t where) {
  return make_marker({array, true, write, character}, {start, address, size}, where);
}

bool prune_member_markers(function *fn) {
  bool pruned = false;
  edit_statements(fn, [&](gimple_stmt_iterator &at) {
    const Site *site = site_of(gsi_stmt(at));
    bool stays = !site || !is_needless(gsi_stmt(at), *site);
    pruned |= !stays;
    return stays;
  });
  return pruned;
}

void lower_member_markers(function *fn, bool checked) {
  Compared compared;
  edit_statements(fn, [&](gimple_stmt_iterator &at) {
    gimple *statement = gsi_stmt(at);
    const Site *site = site_of(statement);
    if (site && checked && !is_needless(statement, *site) &&
        !is_repeated(statement, *site, &compared))
      insert_before(statement, (site->is_range ? range_check : index_check)(statement, *site));
    return !site;
  });
}

} // namespace rettoken
