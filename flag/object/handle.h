/* The inside of a FLAG_Obj. */
#ifndef FLAG_HANDLE_H
#define FLAG_HANDLE_H

#include <stdatomic.h>
#include <string.h>

#include "backend/backend.h"

/* The dimensions of a matrix, to index the pairs below. Diagonals count from the main one: along
   ROWS those below it, and along COLS those above. */
enum { ROWS, COLS };

/* Small enough that no sum of offsets in bytes overflows. */
static const FLAG_Dim MOST_BYTES = INT64_MAX / 8;

/* The storage that an object and its views share. */
typedef struct flag_base {
    _Atomic uint64_t serial; /* changes when the object is freed */
    flag_view whole;
    FLAG_Dim stored[2];  /* the diagonals that have memory */
    FLAG_Dim most_block; /* the largest block size whose corners those hold */
    int device;
    const flag_backend *owner; /* NULL if the memory is the caller's */
    flag_memory memory;
    size_t bytes;            /* of that memory */
    _Atomic bool is_exposed; /* FLAG_Obj_expose has given its address */
    _Atomic bool is_pinned;  /* the caller has its address on the device */
    FLAG_Obj failures; /* of a batch that users hold: FLAG_INTs, with a flag_failure to a column */
    struct flag_sparse *sparse; /* the elements of a sparse matrix, whose `whole` has no data */
    void (*end_sparse)(struct flag_sparse *sparse);
    FLAG_Dim first_member;             /* in the batch whose failures it has borrowed */
    FLAG_Obj older;                    /* of its FLAG_Workspace */
    const FLAG_Context *context;       /* that made it, or NULL if it is a part of another */
    struct flag_base *next, *previous; /* among the live ones, from the newest; or the spare ones */
} flag_base;

/* An end of a dimension. */
typedef enum flag_end { END_NONE, END_FIRST, END_LAST } flag_end;

/* A handle of zeros is no object. Its shape can be asked for without following `base`. */
typedef struct flag_handle {
    flag_base *base; /* NULL for a constant */
    uint64_t serial;
    FLAG_Dim size[2];
    FLAG_Dim start[2];    /* in the base */
    FLAG_Dim origin[2];   /* where, in the base, the matrix starts that this view was cut from */
    FLAG_Dim band[2];     /* the diagonals of the base that count, if `is_band` */
    double re, im;        /* of a constant */
    int32_t first, count; /* its members in the base, if `is_batch`; a lone member has `first` */
    FLAG_Datatype type;
    uint8_t taken_from[2]; /* the flag_end that the last partitioning named */
    bool is_diagonal;      /* its (i, j), before any transposition, is (i, i + j) of the base */
    bool transposed;
    bool is_view, is_band, is_batch;
    bool is_block; /* cut from a band, and so not the band itself */
} flag_handle;

_Static_assert(sizeof(flag_handle) <= sizeof(FLAG_Obj), "a handle must fit in a FLAG_Obj");

static inline flag_handle flag_unwrap(FLAG_Obj object)
{
    flag_handle handle;
    memcpy(&handle, &object, sizeof handle);
    return handle;
}

static inline FLAG_Obj flag_wrap(flag_handle handle)
{
    FLAG_Obj object = {{0}};
    memcpy(&object, &handle, sizeof handle);
    return object;
}

static inline bool flag_is_live(flag_handle handle)
{
    return handle.base != NULL && handle.base->serial == handle.serial;
}

/* Whether FLAG_Obj_expose has moved it. */
static inline bool flag_has_moved(const flag_base *base)
{
    return base->owner != NULL && base->memory == MEMORY_MANAGED;
}

/* Whether the program may hold a pointer to it for the CPU. */
static inline bool flag_is_exposed(const flag_base *base)
{
    return base->is_exposed || (base->owner == NULL && base->device == DEVICE_HOST);
}

/* Where a view starts in the matrix that it was cut from. */
static inline FLAG_Dim flag_offset(flag_handle view, int d)
{
    return view.start[d] - view.origin[d];
}

/* The diagonals that count, from the main one of the view. */
static inline FLAG_Dim flag_width(flag_handle view, int d)
{
    return view.is_band ? view.band[d] - view.start[d] + view.start[1 - d]
                        : flag_max(view.size[d] - 1, 0);
}

/* The stored diagonals, counted from the main one of a live view. */
static inline FLAG_Dim flag_stored(flag_handle view, int d)
{
    if (view.is_diagonal)
        return MOST_BYTES;
    return view.base->stored[view.transposed ? 1 - d : d] - view.start[d] + view.start[1 - d];
}

/* Whether every element of a live view has memory. */
static inline bool flag_is_stored(flag_handle view)
{
    return view.size[ROWS] == 0 || view.size[COLS] == 0 ||
           (view.size[ROWS] - 1 <= flag_stored(view, ROWS) &&
            view.size[COLS] - 1 <= flag_stored(view, COLS));
}

/* Whether a handle is a live band, as opposed to a stored block of one. */
static inline bool flag_counts_as_band(flag_handle view)
{
    return view.is_band && flag_is_live(view) && !(view.is_block && flag_is_stored(view));
}

/* Bases are recycled and never returned to the system, so a stale handle can always be told from a
   live one. `flag_base_take` gives NULL when memory runs out. */
flag_base *flag_base_take(const FLAG_Context *context);
void flag_base_retire(flag_base *base);

/* Leaves a base out of FLAG_Obj_live_count. */
void flag_base_hide(flag_base *base);

#endif
