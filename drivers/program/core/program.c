#include "program.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_REFUSAL = 1 << 16 };

const char *program_name = "flag";

static bool progress_shown;
static Listener *warning_listener, *refusal_listener;

void progress_clear(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

static void print_message(const char *format, va_list arguments, const char *end)
{
    progress_clear();
    fflush(stdout);
    fprintf(stderr, "%s: ", program_name);
    vfprintf(stderr, format, arguments);
    fputs(end, stderr);
}

void progress(const char *format, ...)
{
    if (!isatty(STDERR_FILENO))
        return;
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments, " ...");
    va_end(arguments);
    progress_shown = true;
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments, "\n");
    va_end(arguments);
}

void on_warning(Listener *listener)
{
    warning_listener = listener;
}

void on_refusal(Listener *listener)
{
    refusal_listener = listener;
}

void warning(const char *format, ...)
{
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (length < 0)
        refuse("cannot allocate host memory for a warning");
    say("warning: %s", message);
    if (warning_listener)
        warning_listener(message);
    free(message);
}

void refuse(const char *format, ...)
{
    static char message[LONGEST_REFUSAL]; /* since memory may be what is lacking */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    Listener *const listener = refusal_listener;
    refusal_listener = NULL; /* it may refuse in its turn */
    if (listener)
        listener(message);
    else
        say("%s", message);
    _Exit(EXIT_REFUSED); /* without exit handlers, which would wait for a device that failed */
}

void flush_output(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        refuse("cannot write to standard output: %s", strerror(errno));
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

size_t free_host_memory(void)
{
    FLAG_Context *const own = FLAG_Get_context(), *host = NULL;
    size_t bytes = 0;
    require(FLAG_Context_create(FLAG_BACKEND_HOST, -1, &host));
    require(FLAG_Set_context(host));
    require(FLAG_Get_memory(&bytes, NULL));
    require(FLAG_Set_context(own));
    require(FLAG_Context_free(host));
    return bytes;
}
