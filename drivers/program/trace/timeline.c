#include "timeline.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/output.h"
#include "core/program.h"

enum { MAX_TRACKS = 64 };

/* Times are in nanoseconds here, and in microseconds in the file. The GPU's clock is read in single
   precision, so an event may seem to start a little before the previous one has ended. */
static const double nanoseconds_per_second = 1e9, nanoseconds_per_unit = 1e3, rounding = 2e3;

typedef struct Track {
    const char *name;
    double end; /* of its latest event */
} Track;

static void append(Timeline *timeline, json_t *event)
{
    char *line = json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(15));
    if (!line)
        refuse("cannot put the timeline together");
    text_print(&timeline->events, "%s\n%s", timeline->events.length > 0 ? "," : "", line);
    free(line);
    json_decref(event);
}

/* Viewers take a thread's number to be unique among all processes. */
static int thread_of(const Timeline *timeline, int track)
{
    return timeline->runs * MAX_TRACKS + track;
}

static void add_name(Timeline *timeline, const char *of, int track, const char *name)
{
    append(timeline, json_pack("{ss ss si si s{ss}}", "ph", "M", "name", of, "pid", timeline->runs,
                               "tid", thread_of(timeline, track), "args", "name", name));
}

/* Further names share the last track. */
static int find_track(Timeline *timeline, Track tracks[static MAX_TRACKS], const char *name)
{
    int k = 0;
    while (k < MAX_TRACKS - 1 && tracks[k].name && strcmp(tracks[k].name, name) != 0)
        k++;
    if (!tracks[k].name) {
        tracks[k].name = name;
        add_name(timeline, "thread_name", k, name);
    }
    return k;
}

static const char *category_of(FLAG_Event_kind kind)
{
    switch (kind) {
    case FLAG_EVENT_UPLOAD:
    case FLAG_EVENT_DOWNLOAD:
        return "transfer";
    case FLAG_EVENT_LEAF:
        return "leaf";
    case FLAG_EVENT_RANGE:
        return "range";
    default:
        return "update";
    }
}

static json_t *details_of(const FLAG_Event *event)
{
    if (event->kind == FLAG_EVENT_RANGE)
        return json_pack("{ss}", "stream", event->lane);
    return json_pack("{ss sI sI so* ss*}", "call", event->name, "m", (json_int_t)event->m, "n",
                     (json_int_t)event->n, "bytes",
                     event->bytes ? json_integer(event->bytes) : NULL, "range", event->range);
}

static void add_slice(Timeline *timeline, Track tracks[static MAX_TRACKS], const FLAG_Event *event)
{
    const int k =
        find_track(timeline, tracks, event->kind == FLAG_EVENT_RANGE ? event->name : event->lane);
    double start = round(event->start * nanoseconds_per_second);
    if (start < tracks[k].end && tracks[k].end - start < rounding)
        start = tracks[k].end;
    const double end = fmax(start, round((event->start + event->seconds) * nanoseconds_per_second));
    tracks[k].end = end;

    /* clang-format off */
    append(timeline, json_pack("{ss ss ss si si sf sf so}",
        "ph",   "X",
        "name", event->kind == FLAG_EVENT_UPLOAD     ? "upload"
                : event->kind == FLAG_EVENT_DOWNLOAD ? "download" : event->name,
        "cat",  category_of(event->kind),
        "pid",  timeline->runs,
        "tid",  thread_of(timeline, k),
        "ts",   start / nanoseconds_per_unit,
        "dur",  (end - start) / nanoseconds_per_unit,
        "args", details_of(event)));
    /* clang-format on */
}

void timeline_add(Timeline *timeline, const char *title)
{
    Track tracks[MAX_TRACKS] = {0};
    timeline->runs++;
    add_name(timeline, "process_name", 0, title);
    const FLAG_Event *event = NULL;
    for (FLAG_Dim k = 0; (event = FLAG_Trace_event(k)); k++)
        if (event->lane)
            add_slice(timeline, tracks, event);
}

void timeline_save(Timeline *timeline, const char *path)
{
    Text file = {0};
    text_print(&file, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    if (timeline->events.bytes)
        text_append(&file, timeline->events.bytes, timeline->events.length);
    text_print(&file, "\n]}\n");
    output_write(path, file.bytes, file.length);
    free(file.bytes);
    free(timeline->events.bytes);
    *timeline = (Timeline){0};
}
