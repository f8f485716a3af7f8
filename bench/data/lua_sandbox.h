/* Runs an untrusted Lua script with no access to files, and with bounded time and memory. */
#pragma once

#include <stdlib.h>

#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"

enum { MAX_INSTRUCTIONS = 10000, MAX_HEAP_BYTES = 4 << 20 };

static void *bounded_realloc(void *context, void *block, size_t old_size, size_t new_size) {
  size_t *used = context;
  size_t others = *used - (block ? old_size : 0);
  void *moved = NULL;

  if (new_size == 0)
    free(block);
  else if (new_size > MAX_HEAP_BYTES - others || !(moved = realloc(block, new_size)))
    return NULL;
  *used = others + new_size;
  return moved;
}

/* From now on every instruction fails, so that pcall cannot keep the script going. */
static void stop_script(lua_State *lua, lua_Debug *unused) {
  (void)unused;
  lua_sethook(lua, stop_script, LUA_MASKCOUNT, 1);
  luaL_error(lua, "too many instructions");
}

static void open_libraries(lua_State *lua) {
  static const luaL_Reg libraries[] = {
      {LUA_GNAME, luaopen_base},
      {LUA_TABLIBNAME, luaopen_table},
      {LUA_STRLIBNAME, luaopen_string},
      {LUA_MATHLIBNAME, luaopen_math},
  };
  /* These read files, or accept bytecode, which Lua does not verify. */
  static const char *const unsafe[] = {"dofile", "loadfile", "load"};

  for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
    luaL_requiref(lua, libraries[i].name, libraries[i].func, 1);
  /* The math library, now on top of the stack, has seeded itself from the clock. */
  lua_getfield(lua, -1, "randomseed");
  lua_pushinteger(lua, 1);
  lua_call(lua, 1, 0);
  lua_settop(lua, 0);
  for (size_t i = 0; i < sizeof unsafe / sizeof *unsafe; i++) {
    lua_pushnil(lua);
    lua_setglobal(lua, unsafe[i]);
  }
}

/* Returns 0 if the script compiled and ran to its end. */
static int run_script(const char *text, size_t size) {
  size_t used = 0;
  lua_State *lua = lua_newstate(bounded_realloc, &used);

  if (!lua) return 1;
  open_libraries(lua);
  lua_sethook(lua, stop_script, LUA_MASKCOUNT, MAX_INSTRUCTIONS);
  int failed = luaL_loadbufferx(lua, text, size, "=input", "t") || lua_pcall(lua, 0, 0, 0);
  lua_close(lua);
  return failed;
}
