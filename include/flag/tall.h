/* QR of tall, narrow matrices. The factors are stored as qr.h says. */
#ifndef FLAG_TALL_H
#define FLAG_TALL_H

#include "types.h"

#endif
