/* A server on the loopback port given as its argument; a long name after USER overflows a block. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void handle(int fd) {
  char b[256];
  ssize_t n = recv(fd, b, sizeof b - 1, 0);
  if (n <= 0) return;
  b[n] = 0;
  if (!strncmp(b, "USER ", 5)) {
    char *u = malloc(16);
    strcpy(u, b + 5); // overflow
    send(fd, u, strlen(u), 0);
    free(u);
  } else
    send(fd, "500\n", 4, 0);
}

int main(int c, char **v) {
  int s = socket(AF_INET, SOCK_STREAM, 0), one = 1;
  setsockopt(s, SOL_SOCKET, SO_REUSEADDR, &one, sizeof one);
  struct sockaddr_in a = {.sin_family = AF_INET,
                          .sin_port = htons(atoi(v[1])),
                          .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  if (bind(s, (void *)&a, sizeof a) || listen(s, 5)) {
    perror("bind");
    return 1;
  }
  for (;;) {
    int fd = accept(s, 0, 0);
    if (fd < 0) break;
    handle(fd);
    close(fd);
  }
  return 0;
}
