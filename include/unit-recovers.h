/* A unit flag, like those in rettoken-abi.h. */
#ifndef RETTOKEN_UNIT_RECOVERS_H
#define RETTOKEN_UNIT_RECOVERS_H

#define RETTOKEN_UNIT_RECOVERS 0x10000000 /* was built with -fsanitize-recover=address */

#endif
