/* Updates of Cholesky and QR factors. */
#ifndef FLAG_UPDATE_H
#define FLAG_UPDATE_H

#include "types.h"

#endif
