/* The text of a new variant, with its partitioning in place and its updates left to the user. */
#ifndef DRIVERS_SKELETON_H
#define DRIVERS_SKELETON_H

#include "loop.h"
#include "try/source.h"

Text skeleton_of(const Source *source, const Loop *loop);

#endif
