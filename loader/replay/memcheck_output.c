#include "replay/memcheck_output.h"

#include "findings/signature.h"
#include "rettoken-abi.h"
#include "util/util.h"
#include "util/xml.h"

#include <stdlib.h>
#include <string.h>

struct reader {
  struct memcheck_output *output;
  const char *original; /* the text as it was; the output's copy is cut up in place */
  char *rest;
  FILE *excerpt;
  unsigned long pid;
  struct uninit_error_filter filter;
  struct xml xml; /* the <error> that is being read */
};

static char *take_line(struct reader *reader) {
  char *line = strsep(&reader->rest, "\n");
  return line ? line + strspn(line, " ") : NULL;
}

/* The lines that have been taken since `start`, as they stand in the original. */
static const char *taken_since(const struct reader *reader, const char *start, size_t *size) {
  const char *from = reader->original + (start - reader->output->text);
  *size = reader->rest ? (size_t)(reader->rest - start) : strlen(from);
  return from;
}

/* Copies those lines to the excerpt. */
static void keep(struct reader *reader, const char *start) {
  size_t size;
  const char *text = taken_since(reader, start, &size);
  fwrite(text, 1, size, reader->excerpt);
}

static bool is_named(const struct xml_element *element, const char *name) {
  return strcmp(element->name, name) == 0;
}

static uint64_t bias_of(const struct memcheck_output *output, const char *path) {
  for (size_t i = output->module_count; i-- > 0;)
    if (strcmp(output->modules[i].path, path) == 0) return output->modules[i].bias;
  return 0;
}

/* Makes a <file> a whole path, with the <dir> that comes just before it. */
static const char *path_of(struct xml_element *file) {
  if (is_named(file - 1, "dir") && *file->text != '/') {
    char *path = format("%s/%s", file[-1].text, file->text);
    free(file->text);
    file->text = path;
  }
  return file->text;
}

static struct frame read_frame(const struct reader *reader, struct xml_element *element) {
  struct frame frame = {0};
  for (struct xml_element *at = element + 1, *end = xml_end_of(&reader->xml, element); at < end;
       at++) {
    if (is_named(at, "ip")) frame.pc = strtoull(at->text, NULL, 16);
    if (is_named(at, "obj")) frame.module = at->text;
    if (is_named(at, "fn")) frame.function = at->text;
    if (is_named(at, "file")) frame.file = path_of(at);
    if (is_named(at, "line")) frame.line = strtoul(at->text, NULL, 10);
  }
  if (frame.module) frame.offset = frame.pc - bias_of(reader->output, frame.module);
  /* A printed frame shows its file or its module, not both. A system frame must show the module, or
   * a reader of the report would take it for the program's. */
  if (frame_is_in_system(&frame)) frame.file = NULL;
  if (!frame.file) frame.line = 0;
  return frame;
}

/* Reads a <stack>. Of the runtime's frames, it keeps only the C library function that the program
 * called. Returns whether the program entered the runtime through a call that the plugin added; in
 * an origin's stack, that means a stack variable. */
static bool read_stack(const struct reader *reader, struct xml_element *element,
                       struct finding *stack) {
  bool by_entry = false, in_program = false;
  struct frame callee = {0};
  stack->depth = 0;
  const struct xml_element *end = xml_end_of(&reader->xml, element);
  for (struct xml_element *at = element + 1; at < end; at = xml_end_of(&reader->xml, at)) {
    if (!is_named(at, "frame")) continue;
    struct frame frame = read_frame(reader, at);
    if (frame_is_in_runtime(&frame)) {
      if (in_program) continue;
      by_entry |= frame.function && strstr(frame.function, RETTOKEN_ENTRY_PREFIX);
      callee = frame;
      continue;
    }
    if (frame.function && is_one_of(frame.function, "(below main)")) continue;
    if (callee.function && !by_entry && stack->depth < MAX_FRAMES)
      stack->frames[stack->depth++] = callee;
    callee.function = NULL;
    in_program |= !frame_is_in_system(&frame);
    if (stack->depth < MAX_FRAMES) stack->frames[stack->depth++] = frame;
  }
  return by_entry;
}

static bool is_uninit_error(const char *kind, const char *what) {
  return is_one_of(kind, "UninitCondition|UninitValue") ||
         (is_one_of(kind, "SyscallParam") && strstr(what, " uninitialised byte"));
}

/* Returns whether the <error> is about an uninitialised value. Its first <stack> is the error's
 * own, and each further one belongs to the <auxwhat> before it. */
static bool describe_error(const struct reader *reader, struct uninit_error *error) {
  const struct xml *xml = &reader->xml;
  const char *kind = "", *remark = NULL;
  if (!xml->count) return false;
  for (struct xml_element *at = xml->elements + 1; at < xml->elements + xml->count;
       at = xml_end_of(xml, at)) {
    if (is_named(at, "kind")) kind = at->text;
    if (is_named(at, "what")) error->what = at->text;
    if (is_named(at, "auxwhat")) remark = at->text;
    if (!is_named(at, "stack")) continue;
    const char *source = remark ? after(remark, "Uninitialised value was created") : NULL;
    if (!remark) read_stack(reader, at, &error->at);
    if (!source) continue;
    bool on_stack = read_stack(reader, at, &error->origin) || strstr(source, "stack allocation");
    snprintf(error->origin.kind, sizeof error->origin.kind, "%s", on_stack ? "stack" : "heap");
  }
  return is_uninit_error(kind, error->what);
}

/* Parses the lines that have been taken since `start`. A value ends with its line. */
static struct xml parse_taken(const struct reader *reader, const char *start) {
  size_t size;
  const char *text = taken_since(reader, start, &size);
  struct xml xml = xml_read(text, size);
  for (size_t i = 0; i < xml.count; i++) *strchrnul(xml.elements[i].text, '\n') = 0;
  return xml;
}

/* Takes the remaining lines of an <error>. Returns false if the next process's log starts first,
 * because this one was killed as it wrote. */
static bool take_error_lines(struct reader *reader) {
  while (reader->rest) {
    if (after(reader->rest, "==") || after(reader->rest, "--")) return false;
    if (after(take_line(reader), "</error>")) break;
  }
  return true;
}

static void read_error(struct reader *reader, const char *start) {
  bool cut_short = !take_error_lines(reader);
  reader->xml = parse_taken(reader, start);
  struct uninit_error error = {.pid = reader->pid, .what = ""};
  if (!describe_error(reader, &error) || !uninit_error_admit(&reader->filter, &error)) {
    xml_free(&reader->xml);
    return;
  }
  struct memcheck_output *output = reader->output;
  output->errors = checked(reallocarray(output->errors, output->error_count + 1, sizeof error));
  output->errors[output->error_count++] = error;
  BUFFER_PUSH(&output->parsed, struct xml, reader->xml.elements, reader->xml.count);
  keep(reader, start);
  if (cut_short) fputs("</error>\n", reader->excerpt);
}

/* Reads a line that starts with <pid> or <state>. */
static void read_process(struct reader *reader, const char *line) {
  struct xml xml = parse_taken(reader, line);
  const char *value = xml.count ? xml.elements->text : "";
  if (after(line, "<pid>")) {
    reader->pid = strtoul(value, NULL, 10);
    keep(reader, line);
  } else {
    reader->output->started += is_one_of(value, "RUNNING");
    reader->output->finished += is_one_of(value, "FINISHED");
  }
  xml_free(&xml);
}

/* What follows "==PID== " or "--PID-- ", if the line has that. */
static const char *message_in(const char *line) {
  size_t length = after(line, "==") || after(line, "--") ? strspn(line, "=-0123456789") : 0;
  return line + length + strspn(line + length, " ");
}

static void read_message(struct reader *reader, const char *line) {
  struct memcheck_output *output = reader->output;
  const char *message = message_in(line), *rest;
  if ((rest = after(message, "Reading syms from "))) {
    output->modules =
        checked(reallocarray(output->modules, output->module_count + 1, sizeof(struct module)));
    output->modules[output->module_count++] = (struct module){rest, 0};
    keep(reader, line);
  } else if ((rest = after(message, "svma ")) && output->module_count) {
    char *end;
    uint64_t stated = strtoull(rest, &end, 16);
    if (!(rest = after(end, ", avma "))) return;
    output->modules[output->module_count - 1].bias = strtoull(rest, NULL, 16) - stated;
    keep(reader, line);
  } else if (after(message, "vex amd64->IR: unhandled instruction")) {
    output->unknown_instruction = true;
  } else if ((rest = after(message, "valgrind: ") ?: after(message, "Valgrind: "))) {
    rest += strspn(rest, " ");
    if (*rest && !output->complaint) output->complaint = rest;
  }
}

struct memcheck_output memcheck_output_read(const char *text) {
  struct memcheck_output output = {.text = checked(strdup(text))};
  size_t excerpt_size;
  struct reader reader = {.output = &output, .original = text, .rest = output.text};
  reader.excerpt = checked(open_memstream(&output.excerpt, &excerpt_size));
  for (char *line; (line = take_line(&reader));) {
    if (after(line, "<error>"))
      read_error(&reader, line);
    else if (after(line, "<pid>") || after(line, "<state>"))
      read_process(&reader, line);
    else
      read_message(&reader, line);
  }
  fclose(reader.excerpt);
  checked(output.excerpt);
  return output;
}

void memcheck_output_free(struct memcheck_output *output) {
  BUFFER_EACH(&output->parsed, struct xml, xml) { xml_free(xml); }
  buffer_free(&output->parsed);
  free(output->errors);
  free(output->modules);
  free(output->excerpt);
  free(output->text);
}
