/* Timelines in the Trace Event format, which Perfetto and chrome://tracing open. Each run is a
   process that starts at time 0. Its threads are the streams, the CPU and the ranges. */
#ifndef DRIVERS_TIMELINE_H
#define DRIVERS_TIMELINE_H

#include "core/text.h"

/* Starts as {0}. */
typedef struct Timeline {
    Text events;
    int runs;
} Timeline;

/* Adds the context's finished trace. */
void timeline_add(Timeline *timeline, const char *title);

/* Writes the file, whole or not at all, and frees the timeline. */
void timeline_save(Timeline *timeline, const char *path);

#endif
