/* A server on port 8080 of the loopback address, which answers one word. */
#include <arpa/inet.h>
#include <string.h>
#include <unistd.h>

int main(void) {
  struct sockaddr_in address = {AF_INET, htons(8080), {htonl(INADDR_LOOPBACK)}};
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 1)) return 1;
  for (;;) {
    char word[5] = "";
    int client = accept(listener, NULL, NULL);
    if (read(client, word, sizeof word) > 0 && memcmp(word, "HELLO", 5) == 0) write(client, "!", 1);
    close(client);
  }
}
