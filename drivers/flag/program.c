#include "program.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static bool progress_shown;

void progress_clear(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

static void print_message(const char *start, const char *format, va_list arguments, const char *end)
{
    progress_clear();
    fflush(stdout);
    fprintf(stderr, "flag: %s", start);
    vfprintf(stderr, format, arguments);
    fputs(end, stderr);
}

void progress(const char *format, ...)
{
    if (!isatty(STDERR_FILENO))
        return;
    va_list arguments;
    va_start(arguments, format);
    print_message("", format, arguments, " ...");
    va_end(arguments);
    progress_shown = true;
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message("", format, arguments, "\n");
    va_end(arguments);
}

void warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message("warning: ", format, arguments, "\n");
    va_end(arguments);
}

void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message("", format, arguments, "\n");
    va_end(arguments);
    _Exit(EXIT_REFUSED); /* without exit handlers, which would wait for a device that failed */
}

void require(FLAG_Error error)
{
    if (error)
        refuse("%s", *FLAG_Status_message() ? FLAG_Status_message() : FLAG_Error_string(error));
}

bool is_numerical(FLAG_Error error)
{
    return error >= FLAG_ERROR_NOT_POSITIVE_DEFINITE; /* the first of them */
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count > 0 ? count : 1, size);
    if (!memory)
        refuse("cannot allocate %.0f bytes of host memory", (double)count * (double)size);
    return memory;
}

double clock_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

char *program_relative_path(const char *relative)
{
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        refuse("cannot find the program's own folder: %s", strerror(errno));
    const size_t bytes = strlen(program) + strlen(relative) + 1;
    char *path = allocate(bytes, 1);
    snprintf(path, bytes, "%.*s%s", (int)(basename(program) - program), program, relative);
    return path;
}
