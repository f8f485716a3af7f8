#include "server/server.h"
void server_add_module(const struct rettoken_module *module) {(void)module;}
void server_start(char **argv) {(void)argv;}
