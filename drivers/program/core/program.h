/* What every part of the program shares: exit codes, messages, memory and time. */
#ifndef DRIVERS_PROGRAM_H
#define DRIVERS_PROGRAM_H

#include <flag.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

typedef enum ExitCode {
    EXIT_DONE = 0,
    EXIT_MATHEMATICS = 1, /* not positive definite, a failed check, ... */
    EXIT_REFUSED = 2      /* bad usage, unreadable input or too little memory */
} ExitCode;

extern const char *program_name; /* starts each message */

/* Prints a line on standard error. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same for a result that deserves doubt. The line starts with "warning: ", and the rest goes
   into the JSON too. */
void warning(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints a line on standard error and exits with EXIT_REFUSED. */
_Noreturn void refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A listener gets each warning after it is printed, or a refusal in place of its being printed. */
typedef void Listener(const char *message);
void on_warning(Listener *listener);
void on_refusal(Listener *listener);

/* Refuses if anything that was printed on standard output is lost. */
void flush_output(void);

/* Refuses with the library's message unless `error` is FLAG_SUCCESS. */
void require(FLAG_Error error);

static inline bool uses_gpu(void)
{
    return FLAG_Get_backend() == FLAG_BACKEND_CUDA;
}

/* Whether `error` is a property of the matrix, not a fault of the call. */
bool is_numerical(FLAG_Error error);

/* Shows what the program is doing, on a terminal only, until the next call or message. */
void progress(const char *format, ...) __attribute__((format(printf, 1, 2)));
void progress_clear(void);

/* Zeroed memory for `count` elements, for free(). Refuses when there is none. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* In bytes, whatever the backend. */
size_t free_host_memory(void);

/* The time on a clock that never goes back. */
double clock_seconds(void);

/* A path that starts at the program's own folder, for free(). */
char *program_relative_path(const char *relative) __attribute__((returns_nonnull));

#endif
