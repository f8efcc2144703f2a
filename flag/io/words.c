#include "words.h"

#include <stdarg.h>
#include <string.h>

#include "core/status.h"

FLAG_Error flag_words_fail(const flag_words *words, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return flag_fail(FLAG_ERROR_FILE, words->call, "%s:%lld: %s", words->name,
                     (long long)words->line, cause);
}

static FLAG_Error report_fault(flag_words *words)
{
    const flag_lines *lines = &words->lines;
    words->line = lines->fault_line;
    if (words->line > 0)
        return flag_words_fail(words, "%s", lines->fault);
    return flag_fail(lines->out_of_memory ? FLAG_ERROR_MEMORY : FLAG_ERROR_FILE, words->call,
                     "%s: %s", words->name, lines->fault);
}

FLAG_Error flag_words_open(flag_words *words, const char *path, const char *call)
{
    *words = (flag_words){.call = call, .name = strcmp(path, "-") == 0 ? "standard input" : path};
    return flag_lines_open(&words->lines, path) ? FLAG_SUCCESS : report_fault(words);
}

void flag_words_close(flag_words *words)
{
    flag_lines_close(&words->lines);
}

/* The bytes of the blank that starts the text, or 0. */
static size_t blank_length(const char *text)
{
    static const char no_break_space[] = "\u00A0";
    if (*text == ' ' || *text == '\t' || *text == '\f' || *text == '\v')
        return 1;
    return text[0] == no_break_space[0] && text[1] == no_break_space[1] ? 2 : 0;
}

static void split(flag_words *words)
{
    bool in_word = false;
    for (char *at = words->lines.line.start; *at != '\0';) {
        const size_t blank = blank_length(at);
        if (!blank && !in_word && words->count++ < FLAG_LINE_WORDS)
            words->word[words->count - 1] = at;
        if (blank)
            *at = '\0';
        else if (*at < ' ' || *at > '~')
            *at = '?';
        in_word = !blank;
        at += blank ? blank : 1;
    }
}

FLAG_Error flag_words_next(flag_words *words)
{
    flag_lines *lines = &words->lines;
    words->count = 0;
    while (words->count == 0 && flag_lines_next(lines))
        split(words);
    lines->comment = '%';
    words->line = lines->place.number > 0 ? lines->place.number : 1;
    return lines->fault ? report_fault(words) : FLAG_SUCCESS;
}
