/* A target for libFuzzer: the reader that FLAG_FUZZ_READER names must take or refuse any bytes. The
   linker puts the wrappers below in (see rules.mk). */
#include <flag.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/program.h"
#include "csv/sample.h"
#include "matrices/delimited.h"
#include "matrices/npy.h"
#include "mps/mps.h"
#include "tune/journal.h"
#include "tune/parameter.h"

/* A refusal ends the real program, which so frees nothing. Here it jumps back, and the large blocks
   that the reader holds are freed for it. */
enum { LARGE = 1024, MOST_HELD = 4096 };
static jmp_buf refusal;
static void *held[MOST_HELD];
static size_t held_count;

static void *hold(void *memory, size_t bytes)
{
    if (memory != NULL && bytes >= LARGE && held_count < MOST_HELD)
        held[held_count++] = memory;
    return memory;
}

static void let_go(const void *memory)
{
    for (size_t k = 0; k < held_count; k++)
        if (held[k] == memory)
            held[k] = held[--held_count];
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker prescribes these names */
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *memory, size_t bytes);
void __real_free(void *memory);

void *__wrap_malloc(size_t bytes)
{
    return hold(__real_malloc(bytes), bytes);
}

void *__wrap_calloc(size_t count, size_t bytes)
{
    return hold(__real_calloc(count, bytes), count * bytes);
}

void *__wrap_realloc(void *memory, size_t bytes)
{
    let_go(memory);
    return hold(__real_realloc(memory, bytes), bytes);
}

void __wrap_free(void *memory)
{
    let_go(memory);
    __real_free(memory);
}

_Noreturn void __wrap__Exit(int status)
{
    if (status != EXIT_REFUSED)
        abort();
    longjmp(refusal, 1);
}

/* A header may ask for any size, and a small machine refuses it sooner. */
size_t __wrap_flag_heap_total(void)
{
    return 1 << 22;
}

size_t __wrap_flag_heap_available(void)
{
    return __wrap_flag_heap_total();
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void read_market(const char *path)
{
    FLAG_Error (*const ways[])(const char *, FLAG_Obj *) = {
        FLAG_Obj_read, FLAG_Obj_read_band, FLAG_Obj_read_compact, FLAG_Obj_read_sparse,
        FLAG_Obj_read_smallest};
    for (size_t k = 0; k < LENGTH(ways); k++) {
        FLAG_Obj A;
        if (ways[k](path, &A) == FLAG_SUCCESS)
            FLAG_Obj_free(&A);
    }
}

static void read_csv(const char *path)
{
    Sample sample =
        sample_read(path, (SampleOptions){.columns.response = "y", .labels_rows = true});
    sample_free(&sample);
}

static void store(Array array, Lines *lines)
{
    FLAG_Obj A = array_to_object(&array, AS_COMPACT);
    FLAG_Obj_free(&A);
    lines_close(lines);
}

static void read_npy(const char *path)
{
    Lines *lines = lines_open(path);
    store(npy_read(lines), lines);
}

static void read_delimited(const char *path)
{
    Lines *lines = lines_open(path);
    store(delimited_read(lines, 0), lines);
}

static void read_mps(const char *path)
{
    Model model = mps_read(path, true);
    model_free(&model);
}

static void read_tuning(const char *path)
{
    FLAG_Tuning_load(path);
}

/* The search is that of test/tables/journal-1.jsonl. */
static void read_journal(const char *path)
{
    Journal journal = journal_open(path, json_pack("{s[s]}", "param", "x=0:99"), false);
    Parameters parameters = {0};
    parameters_add(&parameters, "x=0:99");
    for (size_t k = 0; k < json_array_size(journal.trials); k++)
        parameters_locate(&parameters,
                          json_object_get(json_array_get(journal.trials, k), "parameters"),
                          &(Point){0});
    parameters_free(&parameters);
    journal_close(&journal);
}

static const struct {
    const char *name;
    void (*read)(const char *path);
} readers[] = {{"market", read_market},  {"npy", read_npy}, {"delimited", read_delimited},
               {"csv", read_csv},        {"mps", read_mps}, {"tuning", read_tuning},
               {"journal", read_journal}};

static void run(void (*read)(const char *path), const uint8_t *bytes, size_t size)
{
    const int file = memfd_create("input", 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    if (write(file, bytes, size) != (ssize_t)size)
        abort();
    held_count = 0;
    if (!setjmp(refusal))
        read(path);
    else
        while (held_count > 0)
            __real_free(held[--held_count]);
    FLAG_Status_clear();
    close_range((unsigned)file, (unsigned)file + 2, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *name = getenv("FLAG_FUZZ_READER");
    if (!FLAG_Get_context() && FLAG_Init() != FLAG_SUCCESS)
        abort();
    for (size_t k = 0; name && k < LENGTH(readers); k++) {
        if (strcmp(name, readers[k].name) == 0) {
            run(readers[k].read, bytes, size);
            return 0;
        }
    }
    abort();
}
