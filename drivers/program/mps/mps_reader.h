/* What the sections of an MPS file have said so far. */
#ifndef DRIVERS_MPS_READER_H
#define DRIVERS_MPS_READER_H

#include "mps.h"
#include "mps_file.h"

typedef struct Row {
    char type;
    double rhs, range;
    bool has_rhs, has_range;
    FLAG_Dim columns; /* how many there were at its last coefficient */
} Row;

typedef struct Column {
    bool has_lower, has_upper;
    bool marked, integer; /* between markers; so or by the type of a bound */
    bool late;            /* first named in BOUNDS */
} Column;

/* Of the sets in a section the first counts. */
typedef struct Set {
    char *first;
    bool in_other, warned;
} Set;

typedef struct Reader {
    MpsFile file;
    Model model;
    Row *rows, objective;
    Column *columns;
    Set sets[SECTION_ENDATA];
    char *objective_name;
    Sense sense; /* from OBJSENSE */
    long long free_rows;
    bool relax, has_objective, in_markers;
} Reader;

/* After the last line: completes the model, and warns of what the file may not have meant. */
void mps_complete(Reader *reader);

#endif
