/* Servers of many kinds: servers STYLE tcp|tcp6|udp|udp6|unix PORT-OR-PATH
 *
 * Each prints the size and a sum of what its client has sent. The data's first byte is a command.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SAY(...) dprintf(1, __VA_ARGS__)

static int listener, other_listener, set, counter, self_pipe[2], queue[2];
static time_t started;
static pid_t first_id;

struct session {
  size_t size;
  unsigned sum;
  char command;
};

static void overflow(void) {
  volatile size_t size = 8;
  static char *volatile block;
  block = malloc(size);
  memset(block, 0, size + 1); // overflow
}

static void leak(void) {
  static void *volatile block;
  for (int i = 0; i < 100; i++) block = malloc(77);
  block = block ? NULL : block;
}

static int listen_on(const char *kind, const char *where) {
  union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
  } name = {0};
  bool local = !strcmp(kind, "unix"), datagrams = *kind == 'u' && !local;
  name.any.sa_family = local ? AF_UNIX : strchr(kind, '6') ? AF_INET6 : AF_INET;
  if (local) {
    unlink(where);
    strcpy(name.local.sun_path, where);
  } else {
    name.v4.sin_port = htons(atoi(where));
    if (name.any.sa_family == AF_INET) name.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (name.any.sa_family == AF_INET6) name.v6.sin6_addr = in6addr_loopback;
  }
  int fd = socket(name.any.sa_family, datagrams ? SOCK_DGRAM : SOCK_STREAM, 0), one = 1;
  assert(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &one, sizeof one) == 0);
  assert(bind(fd, &name.any, local ? sizeof name.local : sizeof name.v6) == 0);
  assert(!local || chmod(where, 0600) == 0);
  assert(datagrams || listen(fd, 5) == 0);
  return fd;
}

static void describe(const char *label, const void *address) {
  const struct sockaddr_in *v4 = address;
  const struct sockaddr_in6 *v6 = address;
  char text[64] = "unix";
  if (v4->sin_family == AF_INET) inet_ntop(AF_INET, &v4->sin_addr, text, sizeof text);
  if (v4->sin_family == AF_INET6) inet_ntop(AF_INET6, &v6->sin6_addr, text, sizeof text);
  SAY("%s %s %d\n", label, text, v4->sin_family == AF_UNIX ? 0 : ntohs(v4->sin_port));
}

static void show_names(int fd) {
  struct sockaddr_storage name;
  assert(getsockname(fd, (void *)&name, &(socklen_t){sizeof name}) == 0);
  describe("own", &name);
  assert(getpeername(fd, (void *)&name, &(socklen_t){sizeof name}) == 0);
  describe("peer", &name);
  int type, reuses;
  getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
  getsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuses, &(socklen_t){sizeof reuses});
  assert(type == SOCK_STREAM && reuses);
}

/* Tries the test's own sockets, whose port is in the environment. */
static void reach_out(void) {
  if (!getenv("PORT")) return;
  struct sockaddr_in to = {AF_INET, htons(atoi(getenv("PORT"))), {htonl(INADDR_LOOPBACK)}};
  int stream = socket(AF_INET, SOCK_STREAM, 0), datagrams = socket(AF_INET, SOCK_DGRAM, 0);
  SAY("connect %s\n", connect(stream, (void *)&to, sizeof to) ? strerrorname_np(errno) : "works");
  SAY("sendto %s\n",
      sendto(datagrams, "x", 1, 0, (void *)&to, sizeof to) < 0 ? strerrorname_np(errno) : "works");
}

/* Shows, and then changes, what the kernel holds for descriptors of the start-up. */
static void leave_traces(void) {
  char bytes[16];
  uint64_t count = 0;
  ssize_t size = read(self_pipe[0], bytes, sizeof bytes);
  assert(read(counter, &count, sizeof count) == sizeof count);
  int added = epoll_ctl(set, EPOLL_CTL_ADD, self_pipe[0], &(struct epoll_event){0});
  SAY("pipe %.*s, counter %d, added %d, flags %d, seconds %d, id %d\n", (int)size, bytes,
      (int)count, added, fcntl(other_listener, F_GETFL), (int)(time(NULL) - started),
      getpid() == first_id);
  assert(write(self_pipe[1], "stale", 5) == 5 && eventfd_write(counter, 40) == 0);
  fcntl(other_listener, F_SETFL, O_NONBLOCK);
  close(other_listener);
}

static void obey(char command, int fd) {
  if (strchr("THK", command)) leave_traces();
  switch (command) {
  case 'E': exit(5);
  case 'H':
    for (volatile int forever = 1; forever;) continue;
    break;
  case 'K': raise(SIGSEGV); break;
  case 'L': leak(); break;
  case 'N': show_names(fd); break;
  case 'O': overflow(); break;
  case 'P': assert(!pipe(self_pipe) && !close(self_pipe[0]) && write(self_pipe[1], "", 1)); break;
  case 'Q': raise(SIGTERM); break;
  case 'R': reach_out(); break;
  case 'W': assert(mkdir("made", 0777) == 0); break;
  case 'X': assert(system("echo helper") == 0); break;
  case 'Z':
    for (int i = 0; i < 3; i++) sleep(1000);
    overflow();
  }
}

static void add(struct session *session, const unsigned char *data, size_t size, int fd) {
  if (!session->size && size && (session->command = (char)*data)) obey(session->command, fd);
  session->size += size;
  while (size--) session->sum = session->sum * 31 + *data++;
}

/* Reads once. Returns false if there is nothing more for now, and closes the connection at its
 * end. */
static bool step(struct session *session, int *fd) {
  unsigned char data[4096];
  ssize_t size = read(*fd, data, sizeof data);
  if (size < 0) {
    assert(errno == EAGAIN);
    return false;
  }
  add(session, data, size, *fd);
  if (size) return send(*fd, data, size, 0) == size;
  SAY("got %zu %u\n", session->size, session->sum);
  close(*fd);
  *fd = -1;
  if (session->command == 'C') overflow();
  return false;
}

static void *serve(void *connection) {
  struct session session = {0};
  for (int fd = (int)(long)connection; step(&session, &fd);) continue;
  return NULL;
}

static void *take_client(void) { return (void *)(long)accept(listener, NULL, NULL); }

static void style_blocking(void) {
  for (;;) serve(take_client());
}

static void style_select(void) {
  struct session session = {0};
  for (int fd = -1;;) {
    fd_set wanted;
    FD_ZERO(&wanted);
    FD_SET(other_listener, &wanted);
    FD_SET(fd < 0 ? listener : fd, &wanted);
    if (select(FD_SETSIZE, &wanted, NULL, NULL, &(struct timeval){1, 0}) < 1) continue;
    if (FD_ISSET(listener, &wanted))
      fd = accept(listener, NULL, NULL);
    else if (fd >= 0 && FD_ISSET(fd, &wanted))
      step(&session, &fd);
  }
}

static void style_poll(void) {
  struct session session = {0};
  struct pollfd fds[] = {{listener, POLLIN, 0}, {-1, POLLIN, 0}, {queue[0], POLLIN, 0}};
  while (poll(fds, 3, -1) > 0) {
    if (fds[0].revents) fds[1].fd = accept(listener, NULL, NULL);
    if (fds[1].revents) step(&session, &fds[1].fd);
  }
}

static void watch(int fd, uint32_t events) {
  assert(epoll_ctl(set, EPOLL_CTL_ADD, fd, &(struct epoll_event){events, {.fd = fd}}) == 0);
}

/* Edge-triggered. It reads only once a timer has run out. */
static void style_epoll(void) {
  struct session session = {0};
  int timer = timerfd_create(CLOCK_MONOTONIC, 0), fd = -1;
  fcntl(listener, F_SETFL, O_NONBLOCK);
  watch(listener, EPOLLIN | EPOLLET);
  watch(timer, EPOLLIN | EPOLLET);
  for (struct epoll_event event;;) {
    if (epoll_wait(set, &event, 1, 500) < 1) continue;
    if (event.data.fd == listener) {
      for (int new; (new = accept4(listener, NULL, NULL, SOCK_NONBLOCK)) >= 0;)
        watch(fd = new, EPOLLIN | EPOLLOUT | EPOLLET);
    } else if (event.data.fd == timer) {
      while (fd >= 0 && step(&session, &fd)) continue;
    } else {
      timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000000}, NULL);
    }
  }
}

static void style_spinning(void) {
  struct session session = {0};
  for (int fd = -1; fcntl(listener, F_SETFL, O_NONBLOCK) == 0;) {
    if (fd < 0) fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK);
    if (fd >= 0) step(&session, &fd);
  }
}

static void start_thread(void *(*routine)(void *), void *argument) {
  pthread_t thread;
  assert(pthread_create(&thread, NULL, routine, argument) == 0 && pthread_detach(thread) == 0);
}

static void style_threads(void) {
  for (;;) start_thread(serve, take_client());
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static void *work;

static void *take_from_queue(void *unused) {
  for (void *fd; read(queue[0], &fd, sizeof fd) == sizeof fd;) {
    pthread_mutex_lock(&lock);
    work = fd;
    pthread_cond_signal(&has_work);
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

static void *take_work(void *unused) {
  static __thread void *own;
  for (pthread_mutex_lock(&lock);; serve(own)) {
    while (!work) pthread_cond_wait(&has_work, &lock);
    own = work;
    work = NULL;
  }
  return unused;
}

static void *tick(void *unused) {
  for (;;) usleep(100000);
  return unused;
}

/* Its threads start before the first wait. */
static void style_pool(void) {
  pthread_t cancelled;
  void *result;
  for (int i = 0; i < 3; i++) start_thread(take_work, NULL);
  start_thread(take_from_queue, NULL);
  start_thread(tick, NULL);
  pthread_create(&cancelled, NULL, tick, NULL);
  assert(!pthread_cancel(cancelled) && !pthread_join(cancelled, &result));
  assert(result == PTHREAD_CANCELED && setuid(getuid()) == 0);
  for (void *fd; (fd = take_client());) assert(write(queue[1], &fd, sizeof fd) == sizeof fd);
}

static void *look_for_work(void *unused) {
  for (;; usleep(1000)) {
    void *fd = __atomic_exchange_n(&work, NULL, __ATOMIC_SEQ_CST);
    if (fd) serve(fd);
  }
  return unused;
}

static void *hand_out_work(void *unused) {
  for (;;) __atomic_store_n(&work, take_client(), __ATOMIC_SEQ_CST);
  return unused;
}

/* Its worker is never woken, and its main thread ends. */
static void style_napping(void) {
  start_thread(look_for_work, NULL);
  start_thread(hand_out_work, NULL);
  pthread_exit(NULL);
}

static void style_fork(void) {
  signal(SIGCHLD, SIG_IGN);
  for (void *fd; (fd = take_client()); close((int)(long)fd)) {
    if (fork()) continue;
    first_id = getpid();
    signal(SIGCHLD, SIG_DFL);
    serve(fd);
    exit(0);
  }
}

static void style_datagrams(void) {
  static unsigned char data[1 << 16];
  setsockopt(listener, IPPROTO_IP, IP_PKTINFO, &(int){1}, sizeof(int));
  setsockopt(listener, IPPROTO_IPV6, IPV6_RECVPKTINFO, &(int){1}, sizeof(int));
  for (;;) {
    struct sockaddr_storage from;
    struct cmsghdr control[8] = {0};
    struct iovec parts[] = {{data, 2}, {data + 2, sizeof data - 2}};
    struct msghdr message = {&from, sizeof from, parts, 2, control, sizeof control, 0};
    struct session session = {0};
    add(&session, data, recvmsg(listener, &message, 0), listener);
    assert(message.msg_controllen &&
           control->cmsg_type == (from.ss_family == AF_INET ? IP_PKTINFO : IPV6_PKTINFO));
    assert(sendto(listener, "reply", 5, 0, (void *)&from, message.msg_namelen) == 5);
    describe("from", &from);
    SAY("got %zu %u\n", session.size, session.sum);
  }
}

/* A child reads the connection, and asks its parent about each piece. */
static void style_monitor(void) {
  for (int pair[2], fd; (fd = accept(listener, NULL, NULL)) >= 0; close(fd)) {
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    unsigned char data[4096];
    int child = fork();
    close(pair[!child]);
    if (!child) {
      for (ssize_t size; (size = read(fd, data, sizeof data)) > 0;)
        assert(write(pair[0], data, size) == size && read(pair[0], data, 1) == 1);
      exit(0);
    }
    struct session session = {0};
    for (ssize_t size; (size = read(pair[1], data, sizeof data)) > 0;) {
      add(&session, data, size, fd);
      assert(write(pair[1], data, 1) == 1);
    }
    assert(waitpid(child, NULL, 0) == child);
    SAY("got %zu %u\n", session.size, session.sum);
  }
}

static void style_daemon(void) {
  assert(daemon(1, 1) == 0);
  style_blocking();
}

static void style_prefork(void) {
  if (!fork()) style_blocking();
  wait(NULL);
}

static void style_deaf(void) {
  for (;;) close(accept(listener, NULL, NULL));
}

static void style_exit(void) { exit(3); }

/* It does what daemons do to their descriptors, their limits and their user. */
static void style_tidy(void) {
  int null = open("/dev/null", O_RDWR);
  dup2(null, 0);
  closefrom(null);
  for (int fd = null; fd < 300; fd++) close(fd);
  assert(setrlimit(RLIMIT_AS, &(struct rlimit){100 << 20, 100 << 20}) == 0);
  assert(mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
  if (!getuid()) assert(setgid(65534) == 0 && setuid(65534) == 0);
  style_blocking();
}

int main(int count, char **words) {
  assert(count == 4);
  started = time(NULL);
  first_id = getpid();
  assert(pipe2(self_pipe, O_NONBLOCK) == 0 && pipe(queue) == 0 &&
         write(self_pipe[1], "old", 3) == 3);
  counter = eventfd(7, EFD_NONBLOCK);
  set = epoll_create1(0);
  other_listener = listen_on("tcp", "9");
  listener = listen_on(words[2], words[3]);
#define STYLE(name)                                                                                \
  if (!strcmp(words[1], #name)) style_##name()
  STYLE(blocking);
  STYLE(select);
  STYLE(poll);
  STYLE(epoll);
  STYLE(spinning);
  STYLE(threads);
  STYLE(pool);
  STYLE(napping);
  STYLE(fork);
  STYLE(datagrams);
  STYLE(monitor);
  STYLE(daemon);
  STYLE(prefork);
  STYLE(deaf);
  STYLE(exit);
  STYLE(tidy);
  return 2;
}
