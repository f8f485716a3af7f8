/* Input from stdio streams. A call is given only the room that its buffer has. If it uses that up,
 * one more character from the stream tells an exact fit from an overflow. */
#include "intercept/libc/ranges.h"

#include <stdio.h>
#include <sys/single_threaded.h>
#include <wchar.h>

DECLARE_REAL(char *, memchr, const char *, int, size_t);
DECLARE_REAL(int, getc, FILE *);
DECLARE_REAL(wint_t, getwc, FILE *);
DECLARE_REAL(int, feof, FILE *);

/* The bytes that the stream has read ahead, which glibc's getc_unlocked macro makes part of the
 * ABI. They often tell what a call will store. Zero if another thread could take them first. */
INLINE size_t buffered_size(const FILE *stream) {
  if (!__libc_single_threaded || stream->_IO_read_ptr >= stream->_IO_read_end) return 0;
  return stream->_IO_read_end - stream->_IO_read_ptr;
}

/* The size of the next line with its delimiter and a terminator, or UNBOUNDED if unknown. */
INLINE size_t buffered_line_size(const FILE *stream, int delimiter, size_t limit) {
  size_t size = smaller(buffered_size(stream), limit);
  const char *end = size ? REAL(memchr)(stream->_IO_read_ptr, delimiter, size) : NULL;
  return end ? (size_t)(end - stream->_IO_read_ptr) + 2 : UNBOUNDED;
}

INLINE bool has_more(FILE *stream, size_t unit) {
  return unit == NARROW ? REAL(getc)(stream) != EOF : REAL(getwc)(stream) != WEOF;
}

typedef size_t block_reader(void *to, size_t size, size_t count, FILE *stream);

/* A large offer is taken in growing steps, so that a short input costs a short scan. */
enum { FIRST_STEP = 16384 };

INLINE size_t read_block(block_reader *read, char *to, size_t size, size_t count, FILE *stream) {
  size_t total = size * count, done = 0;
  if (total <= buffered_size(stream)) {
    check_write(to, total);
    return read(to, size, count, stream);
  }
  for (size_t step = __libc_single_threaded ? FIRST_STEP : total; done < total; step = 3 * done) {
    size_t wanted = smaller(step, total - done), room = room_for(to + done, wanted, NARROW);
    size_t got = read(to + done, 1, room, stream);
    if (got == room && room < wanted && has_more(stream, NARROW)) overflowed(to, total);
    done += got;
    if (got < wanted) return done / size;
  }
  return count;
}

#define BLOCK_READER(name)                                                                         \
  INTERCEPT(size_t, name, void *to, size_t size, size_t count, FILE *stream) {                     \
    return read_block(REAL(name), to, size, count, stream);                                        \
  }                                                                                                \
  INTERCEPT(size_t, __##name##_chk, void *to, size_t capacity, size_t size, size_t count,          \
            FILE *stream) {                                                                        \
    check_capacity(to, array_size(count, size), capacity, NARROW);                                 \
    return read_block(REAL(name), to, size, count, stream);                                        \
  }
BLOCK_READER(fread)
BLOCK_READER(fread_unlocked)

typedef void *line_reader(void *to, int count, FILE *stream);

/* Reads a line into a buffer whose `room` is less than the `count` on offer. */
INLINE void *read_line_in_room(line_reader *read, void *to, size_t room, size_t count, FILE *stream,
                               size_t unit) {
  if (room < 2) {
    if (count == 1 || has_more(stream, unit)) overflowed(to, count * unit);
    return NULL;
  }
  /* The line may hold null characters, so only its terminator landing here shows a full buffer. */
  unsigned last = char_at(to, room - 1, unit);
  set_char_at(to, room - 1, unit, 1);
  void *result = read(to, room, stream);
  if (char_at(to, room - 1, unit))
    set_char_at(to, room - 1, unit, last);
  else if (char_at(to, room - 2, unit) != '\n' && has_more(stream, unit))
    overflowed(to, count * unit);
  return result;
}

INLINE void *read_line(line_reader *read, void *to, size_t capacity, int count, FILE *stream,
                       size_t unit) {
  if (count <= 0) return read(to, count, stream);
  size_t size = unit == NARROW ? buffered_line_size(stream, '\n', count - 1) : UNBOUNDED;
  if (size != UNBOUNDED && size <= capacity) {
    check_write(to, size);
    return read(to, count, stream);
  }
  size_t room = room_for(to, smaller(count, capacity), unit);
  if (room == (size_t)count) return read(to, count, stream);
  return read_line_in_room(read, to, room, count, stream, unit);
}

#define LINE_READER(name, unit)                                                                    \
  INTERCEPT(void *, name, void *to, int count, FILE *stream) {                                     \
    return read_line(REAL(name), to, UNBOUNDED, count, stream, unit);                              \
  }                                                                                                \
  INTERCEPT(void *, __##name##_chk, void *to, size_t capacity, int count, FILE *stream) {          \
    return read_line(REAL(name), to, capacity, count, stream, unit);                               \
  }
LINE_READER(fgets, NARROW)
LINE_READER(fgets_unlocked, NARROW)
LINE_READER(fgetws, WIDE)
LINE_READER(fgetws_unlocked, WIDE)

/* gets takes no size that could be lowered, so it is done here, a character at a time. */
INLINE char *read_unbounded_line(char *to, size_t capacity) {
  for (size_t length = 0;; length++) {
    int c = REAL(getc)(stdin);
    if (c == EOF && (!length || !REAL(feof)(stdin))) return NULL;
    if (length == capacity || !room_for(to + length, 1, NARROW)) overflowed(to, length + 1);
    bool end = c == EOF || c == '\n';
    to[length] = end ? 0 : c;
    if (end) return to;
  }
}

INTERCEPT(char *, gets, char *to) { return read_unbounded_line(to, UNBOUNDED); }

INTERCEPT(char *, __gets_chk, char *to, size_t capacity) {
  return read_unbounded_line(to, capacity);
}

/* Here the size is no offer: POSIX requires that the block has that many bytes. */
INLINE void check_line_block(char **line, size_t *size, int delimiter, FILE *stream) {
  if (!line || !size) return;
  check_write(line, sizeof *line);
  check_write(size, sizeof *size);
  if (*line) check_write(*line, smaller(*size, buffered_line_size(stream, delimiter, *size)));
}

INTERCEPT(ssize_t, getline, char **line, size_t *size, FILE *stream) {
  check_line_block(line, size, '\n', stream);
  return REAL(getline)(line, size, stream);
}

#define DELIMITED_READER(name)                                                                     \
  INTERCEPT(ssize_t, name, char **line, size_t *size, int delimiter, FILE *stream) {               \
    check_line_block(line, size, delimiter, stream);                                               \
    return REAL(name)(line, size, delimiter, stream);                                              \
  }
DELIMITED_READER(getdelim)
DELIMITED_READER(__getdelim)
