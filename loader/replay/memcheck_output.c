#include "replay/memcheck_output.h"

#include "findings/signature.h"
#include "rettoken-abi.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

struct reader {
  struct transcript *transcript;
  const char *original; /* of the transcript's text, which is cut up in place */
  char *rest;
  FILE *excerpt;
  unsigned long pid;
  struct use_filter filter;
};

static char *take_line(struct reader *reader) {
  char *line = strsep(&reader->rest, "\n");
  return line ? line + strspn(line, " ") : NULL;
}

/* Copies to the excerpt what has been taken since `start`. */
static void keep(struct reader *reader, const char *start) {
  const char *text = reader->transcript->text, *from = reader->original + (start - text);
  fwrite(from, 1, reader->rest ? (size_t)(reader->rest - start) : strlen(from), reader->excerpt);
}

/* If the line starts with `tag`, the text up to the next one, decoded in place. */
static char *content(char *line, const char *tag) {
  static const char *const entities[] = {"&&amp;", "<&lt;", ">&gt;"};
  if (!after(line, tag)) return NULL;
  char *start = line + strlen(tag), *out = start;
  for (const char *in = start; *in && *in != '<';) {
    size_t i = 0;
    while (i < LENGTH_OF(entities) && !after(in, entities[i] + 1)) i++;
    bool entity = i < LENGTH_OF(entities);
    *out++ = *(entity ? entities[i] : in);
    in += entity ? strlen(entities[i] + 1) : 1;
  }
  *out = 0;
  return start;
}

static uint64_t bias_of(const struct transcript *transcript, const char *path) {
  for (size_t i = transcript->module_count; i-- > 0;)
    if (strcmp(transcript->modules[i].path, path) == 0) return transcript->modules[i].bias;
  return 0;
}

/* The file's line follows the folder's, so there is room to join the two where they stand. */
static const char *join(char *folder, char *file) {
  if (!folder || *file == '/') return file;
  char *end = strchr(folder, 0);
  *end = '/';
  memmove(end + 1, file, strlen(file) + 1);
  return folder;
}

static struct frame read_frame(struct reader *reader) {
  struct frame frame = {0};
  char *folder = NULL;
  for (char *line, *value; (line = take_line(reader)) && !after(line, "</frame>");) {
    if ((value = content(line, "<file>"))) frame.file = join(folder, value);
    folder = value ? NULL : content(line, "<dir>");
    if (value) continue; /* the line has been written over */
    if ((value = content(line, "<ip>"))) frame.pc = strtoull(value, NULL, 16);
    if ((value = content(line, "<obj>"))) frame.module = value;
    if ((value = content(line, "<fn>"))) frame.function = value;
    if ((value = content(line, "<line>"))) frame.line = strtoul(value, NULL, 10);
  }
  if (frame.module) frame.offset = frame.pc - bias_of(reader->transcript, frame.module);
  /* Without its module, a reader of the report would take such a frame for the program's. */
  if (frame_is_in_system(&frame)) frame.file = NULL;
  if (!frame.file) frame.line = 0;
  return frame;
}

/* Of the runtime's frames, keeps only the C library function that the program called. Returns
 * whether the program called one of the plugin's entries instead. */
static bool read_stack(struct reader *reader, struct finding *stack) {
  bool by_entry = false, in_program = false;
  struct frame callee = {0};
  stack->depth = 0;
  for (char *line; (line = take_line(reader)) && !after(line, "</stack>");) {
    if (!after(line, "<frame>")) continue;
    struct frame frame = read_frame(reader);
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

static bool is_use(const char *kind, const char *what) {
  return is_one_of(kind, "UninitCondition|UninitValue") ||
         (is_one_of(kind, "SyscallParam") && strstr(what, " uninitialised byte"));
}

/* A stack belongs to the remark before it, and the first one to the error itself. */
static void read_error(struct reader *reader, const char *start) {
  struct use use = {.pid = reader->pid, .what = ""};
  const char *kind = "", *remark = NULL;
  for (char *line, *value; (line = take_line(reader)) && !after(line, "</error>");) {
    if ((value = content(line, "<kind>"))) kind = value;
    if ((value = content(line, "<what>"))) use.what = value;
    if ((value = content(line, "<auxwhat>"))) remark = value;
    if (!after(line, "<stack>")) continue;
    const char *source = remark ? after(remark, "Uninitialised value was created") : NULL;
    if (!remark) read_stack(reader, &use.at);
    if (!source) continue;
    bool on_stack = read_stack(reader, &use.origin) || strstr(source, "stack allocation");
    snprintf(use.origin.kind, sizeof use.origin.kind, "%s", on_stack ? "stack" : "heap");
  }
  if (!is_use(kind, use.what) || !use_admit(&reader->filter, &use)) return;
  struct transcript *transcript = reader->transcript;
  transcript->uses = checked(reallocarray(transcript->uses, transcript->use_count + 1, sizeof use));
  transcript->uses[transcript->use_count++] = use;
  keep(reader, start);
}

/* What follows "==PID== " or "--PID-- ", if the line has that. */
static const char *message_in(const char *line) {
  size_t length = after(line, "==") || after(line, "--") ? strspn(line, "=-0123456789") : 0;
  return line + length + strspn(line + length, " ");
}

static void read_message(struct reader *reader, const char *line) {
  struct transcript *transcript = reader->transcript;
  const char *message = message_in(line), *rest;
  if ((rest = after(message, "Reading syms from "))) {
    transcript->modules = checked(
        reallocarray(transcript->modules, transcript->module_count + 1, sizeof(struct module)));
    transcript->modules[transcript->module_count++] = (struct module){rest, 0};
    keep(reader, line);
  } else if ((rest = after(message, "svma ")) && transcript->module_count) {
    char *end;
    uint64_t stated = strtoull(rest, &end, 16);
    if (!(rest = after(end, ", avma "))) return;
    transcript->modules[transcript->module_count - 1].bias = strtoull(rest, NULL, 16) - stated;
    keep(reader, line);
  } else if (after(message, "vex amd64->IR: unhandled instruction")) {
    transcript->unknown_instruction = true;
  } else if ((rest = after(message, "valgrind: ") ?: after(message, "Valgrind: "))) {
    rest += strspn(rest, " ");
    if (*rest && !transcript->complaint) transcript->complaint = rest;
  }
}

struct transcript transcript_read(const char *text) {
  struct transcript transcript = {.text = checked(strdup(text))};
  size_t excerpt_size;
  struct reader reader = {.transcript = &transcript, .original = text, .rest = transcript.text};
  reader.excerpt = checked(open_memstream(&transcript.excerpt, &excerpt_size));
  for (char *line; (line = take_line(&reader));) {
    const char *pid = after(line, "<pid>");
    if (pid) {
      reader.pid = strtoul(pid, NULL, 10);
      keep(&reader, line);
    } else if (after(line, "<error>")) {
      read_error(&reader, line);
    } else if (after(line, "<state>")) {
      transcript.started += after(line, "<state>RUNNING") != NULL;
      transcript.finished += after(line, "<state>FINISHED") != NULL;
    } else {
      read_message(&reader, line);
    }
  }
  fclose(reader.excerpt);
  checked(transcript.excerpt);
  return transcript;
}

void transcript_free(struct transcript *transcript) {
  free(transcript->uses);
  free(transcript->modules);
  free(transcript->excerpt);
  free(transcript->text);
}
