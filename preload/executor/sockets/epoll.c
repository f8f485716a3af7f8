/* Epoll sets. The kernel's would be shared by all runs, and cannot hold the layer's sockets. */
#include "executor/sockets/files.h"
#include "executor/sockets/threads.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/stat.h>

static struct entry {
  const struct file *set; /* NULL if the slot is free */
  struct file *file;      /* NULL for one that the layer does not know */
  int fd;
  struct epoll_event wanted;
  bool is_spent;     /* by EPOLLONESHOT */
  uint32_t reported; /* for EPOLLET: the events that have held since they were last reported */
  unsigned changes_before; /* and the file's count of changes then */
} entries[1024];
static size_t entry_count;

#define FOR_EACH_ENTRY(entry)                                                                      \
  for (struct entry *entry = entries; entry < entries + entry_count; entry++)

long epoll_open(struct call *call) { return files_add(call, pass_on(call), FILE_EPOLL, 0); }

static bool is_kept(const struct file *file) { return file && file->kind != FILE_CHANNEL; }

void epoll_forget(int fd, const struct file *file) {
  bool is_gone = file && !file->descriptors;
  FOR_EACH_ENTRY(entry) {
    bool is_closed = is_kept(entry->file) ? is_gone && entry->file == file : entry->fd == fd;
    if (is_closed || (is_gone && entry->set == file)) entry->set = NULL;
  }
}

static struct entry *find(const struct file *set, int fd) {
  FOR_EACH_ENTRY(entry) {
    if (entry->set == set && (!set || (entry->fd == fd && entry->file == file_of(fd))))
      return entry;
  }
  return NULL;
}

static bool leads_to(const struct file *set, const struct file *other) {
  FOR_EACH_ENTRY(entry) if (set && entry->set == set && leads_to(entry->file, other)) return true;
  return set == other;
}

long epoll_change(struct call *call) {
  const long *a = call->argument;
  const struct file *set = file_of_kind(a[0], FILE_EPOLL);
  if (!set) return pass_on(call);
  int operation = (int)a[1], fd = (int)a[2];
  struct stat status = {0};
  if (!file_of(fd) && SYS(fstat, fd, &status) != 0) return -EBADF;
  if (!file_of(fd) && !S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode) &&
      (status.st_mode & S_IFMT))
    return -EPERM;
  if (operation < EPOLL_CTL_ADD || operation > EPOLL_CTL_MOD) return -EINVAL;
  if (leads_to(file_of_kind(fd, FILE_EPOLL), set)) return file_of(fd) == set ? -EINVAL : -ELOOP;
  if (operation != EPOLL_CTL_DEL && !a[3]) return -EFAULT;
  struct entry *entry = find(set, fd);
  if (operation == EPOLL_CTL_ADD) {
    if (entry) return -EEXIST;
    if (!(entry = find(NULL, 0)) && entry_count == COUNT_OF(entries)) return -ENOSPC;
    if (!entry) entry = &entries[entry_count++];
  }
  if (!entry) return -ENOENT;
  if (operation == EPOLL_CTL_DEL)
    entry->set = NULL;
  else
    *entry = (struct entry){set, file_of(fd), fd, .wanted = *(const struct epoll_event *)a[3]};
  return 0;
}

/* The events that a wait would report now. poll and epoll use the same bits. */
static uint32_t events_of(struct entry *entry) {
  if (entry->is_spent) return 0;
  uint16_t wanted = entry->wanted.events;
  uint32_t events = is_kept(entry->file) ? poll_file(entry->file, wanted)
                                         : poll_descriptor(entry->fd, wanted) & ~POLLNVAL;
  if (!(entry->wanted.events & EPOLLET)) return events;
  if (entry->reported & ~events) entry->reported &= events;
  bool has_changed = entry->file && entry->file->changes != entry->changes_before;
  return has_changed || events != entry->reported ? events : 0;
}

bool epoll_has_events(const struct file *set) {
  FOR_EACH_ENTRY(entry) if (entry->set == set && events_of(entry)) return true;
  return false;
}

struct set_wait {
  struct wait wait;
  struct file *set;
  struct epoll_event *events;
  int room;
};

static bool any_in_set(struct wait *wait) {
  return epoll_has_events(((const struct set_wait *)wait)->set);
}

/* If there is too little room, the next call goes on from there, so that no entry starves. */
static long collect(struct wait *wait) {
  const struct set_wait *set = (const struct set_wait *)wait;
  size_t first = set->set->next_entry;
  long count = 0;
  for (size_t i = 0; i < entry_count && count < set->room; i++) {
    struct entry *entry = &entries[(first + i) % entry_count];
    uint32_t events = entry->set == set->set ? events_of(entry) : 0;
    if (!events) continue;
    set->events[count++] = (struct epoll_event){events, entry->wanted.data};
    entry->is_spent = entry->wanted.events & EPOLLONESHOT;
    entry->reported = events;
    entry->changes_before = entry->file ? entry->file->changes : 0;
    if (count == set->room) set->set->next_entry = first + i + 1;
  }
  return count;
}

long epoll_await(struct call *call) {
  const long *a = call->argument;
  struct set_wait set = {
      {.is_over = any_in_set}, file_of_kind(a[0], FILE_EPOLL), (void *)a[1], (int)a[2]};
  if (!set.set) return pass_on(call);
  if (set.room <= 0 || !set.events) return set.events ? -EINVAL : -EFAULT;
  if (call->number != SYS_epoll_wait) set.wait.mask = (const uint64_t *)a[4];
  int64_t length = call->number == SYS_epoll_pwait2 ? clock_length((const struct timespec *)a[3])
                   : (int)a[3] < 0                  ? NEVER
                                                    : (int)a[3] * MILLISECOND;
  return poll_until(&set.wait, length, collect);
}
