/* The picture of a partition, in which each block has its name in its top edge. */
#ifndef DRIVERS_PICTURE_H
#define DRIVERS_PICTURE_H

#include "partition.h"

/* Says what the marks in a picture mean. */
extern const char picture_legend[];

/* Adds the picture, whose lines are equally wide. */
void picture_draw(Text *text, const Partition *partition);

/* Sets lines to the right of those in `text`, from its line `first` on, which counts from 0. */
void picture_set_beside(Text *text, const char *lines, int first);

#endif
