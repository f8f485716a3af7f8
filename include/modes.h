/* The modes, by number. */
#ifndef RETTOKEN_INCLUDE_MODES_H
#define RETTOKEN_INCLUDE_MODES_H

enum mode { MODE_SHADOW, MODE_TREE, MODE_TOKEN, MODE_LITE, MODE_COUNT };

#endif
