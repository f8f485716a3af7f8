#include "server/shared.h"

struct shared_state *shared;
