// The lists have AFL++'s format: a line is `fun: GLOB`, `src: GLOB` or a
// bare GLOB for a source file, and # starts a comment.
#include "gcc-plugin/base/lists.h"

#include "gcc-plugin/base/ignorelist.h"
#include "gcc-plugin/base/statements.h"

#include <fnmatch.h>

namespace rettoken {
namespace {

struct List {
  std::vector<std::string> functions, sources;
  bool empty() const { return functions.empty() && sources.empty(); }
};
List allowed, denied;

std::string trimmed(std::string text) {
  // Web pages and word processors put in no-break spaces.
  for (size_t at; (at = text.find("\xc2\xa0")) != std::string::npos;) text.replace(at, 2, " ");
  text.erase(text.find_last_not_of(" \t") + 1);
  return text.erase(0, text.find_first_not_of(" \t"));
}

bool add_line(std::string line, List *list) {
  line = trimmed(line.substr(0, line.find('#')));
  size_t colon = line.find(':');
  std::string kind = colon == std::string::npos ? "src" : trimmed(line.substr(0, colon));
  std::string glob = trimmed(line.substr(colon + 1));
  for (char &letter : kind) letter = static_cast<char>(TOLOWER(letter));
  if (!glob.empty() && (kind == "fun" || kind == "function"))
    list->functions.push_back(glob);
  else if (!glob.empty() && (kind == "src" || kind == "source"))
    list->sources.push_back(glob);
  else
    return line.empty();
  return true;
}

bool read_file(const char *path, std::string *text) {
  FILE *file = fopen(path, "rb");
  for (int byte; file && (byte = getc(file)) != EOF;) *text += static_cast<char>(byte);
  bool whole = file && !ferror(file);
  if (!whole) error("rettoken: cannot read the list %qs: %m", path);
  if (file) fclose(file);
  return whole;
}

bool glob_matches(const std::string &glob, const char *name) {
  return name && fnmatch(glob.c_str(), name, 0) == 0;
}

bool lists(const List &list, tree decl) {
  for (const std::string &glob : list.functions) {
    // GCC names a specialised copy of a function NAME.constprop.0 or the like; it counts as NAME.
    for (std::string name : {symbol_of(decl), lang_hooks.decl_printable_name(decl, 0),
                             lang_hooks.decl_printable_name(decl, 1)})
      if (glob_matches(glob, name.substr(0, name.find('.')).c_str())) return true;
  }
  for (const std::string &glob : list.sources)
    if (glob_matches(glob, DECL_SOURCE_FILE(decl)) ||
        glob_matches("*/" + glob, DECL_SOURCE_FILE(decl)))
      return true;
  return false;
}

// The lines of a file, whatever ends them, without the spaces around them.
bool read_lines(const char *path, std::vector<std::string> *lines) {
  std::string text;
  if (!read_file(path, &text)) return false;
  if (text.find('\0') != std::string::npos) {
    error("rettoken: the list %qs is not plain text; save it as UTF-8", path);
    return false;
  }
  if (startswith(text.c_str(), "\xef\xbb\xbf")) text.erase(0, 3);
  for (size_t start = 0, end; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_of("\r\n", start), text.size());
    lines->push_back(trimmed(text.substr(start, end - start)));
    end += text.compare(end, 2, "\r\n") == 0;
  }
  return true;
}

const std::pair<const char *, ClangList> clang_flags[] = {
    {"-fsanitize-ignorelist=", ClangList::ignore},
    {"-fsanitize-coverage-allowlist=", ClangList::coverage_allow},
    {"-fsanitize-coverage-ignorelist=", ClangList::coverage_ignore},
};

} // namespace

bool read_list(const char *path, bool allows) {
  std::vector<std::string> lines;
  for (const auto &[flag, kind] : clang_flags) {
    if (!startswith(path, flag)) continue;
    std::string file = path + strlen(flag);
    file.erase(file.find_last_not_of('/') + 1); // the wrappers' padding
    return read_lines(file.c_str(), &lines) && add_clang_list(kind, file.c_str(), lines);
  }
  if (!read_lines(path, &lines)) return false;
  List *list = allows ? &allowed : &denied;
  for (size_t i = 0; i < lines.size(); i++) {
    if (add_line(lines[i], list)) continue;
    error("rettoken: %s:%d: write %<fun: NAME%> or %<src: FILE%>", path, static_cast<int>(i + 1));
    return false;
  }
  if (allows && list->empty()) error("rettoken: the list %qs allows nothing; add a line", path);
  return !allows || !list->empty();
}

std::string lists_as_text() {
  std::string text;
  for (const auto *globs :
       {&allowed.functions, &allowed.sources, &denied.functions, &denied.sources}) {
    for (const std::string &glob : *globs) text += glob + "\n";
    text += "\n";
  }
  return text + clang_lists_as_text();
}

bool lists_deny(tree function_decl) { return lists(denied, function_decl); }

bool lists_permit(function *fn) {
  return (allowed.empty() || lists(allowed, fn->decl)) && !lists(denied, fn->decl) &&
         clang_lists_permit_coverage(fn->decl);
}

} // namespace rettoken
