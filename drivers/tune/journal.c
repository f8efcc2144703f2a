#include "journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program.h"

/* The first line is {BANNER: VERSION, "subject": a hash}. */
#define BANNER "flag-journal"
enum { VERSION = 1 };

static const uint64_t no_bytes = UINT64_C(0xCBF29CE484222325);

/* FNV-1a */
static uint64_t hash_more(uint64_t hash, const char *bytes, size_t count)
{
    for (size_t k = 0; k < count; k++)
        hash = (hash ^ (unsigned char)bytes[k]) * UINT64_C(0x100000001B3);
    return hash;
}

static char *temporary_path(uint64_t subject)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    Text path = {0};
    if (state && *state == '/')
        text_print(&path, "%s", state);
    else if (home && *home)
        text_print(&path, "%s/.local/state", home);
    else
        refuse("HOME is not set, so give the evaluations a place with --journal FILE");

    char folder[PATH_MAX];
    if (getcwd(folder, sizeof folder))
        subject = hash_more(subject, folder, strlen(folder));
    text_print(&path, "/flag/journals/%016" PRIx64 ".jsonl", subject);
    for (char *slash = path.bytes; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path.bytes, S_IRWXU); /* a failure shows when the file is opened */
    }
    return path.bytes;
}

static _Noreturn void refuse_to_write(const Journal *journal)
{
    refuse("cannot write %s: %s%s", journal->path, strerror(errno),
           journal->temporary ? ". --journal FILE chooses another place" : "");
}

static void write_line(const Journal *journal, const json_t *value)
{
    char *line = json_dumps(value, JSON_REAL_PRECISION(17));
    if (!line || dprintf(journal->descriptor, "%s\n", line) < 0 || fdatasync(journal->descriptor))
        refuse_to_write(journal);
    free(line);
}

static void check_header(const Journal *journal, const json_t *header, const json_t *expected,
                         bool restart)
{
    const json_t *version = json_object_get(header, BANNER);
    if (!version)
        refuse("%s is not a journal of flag tune, and is left as it is", journal->path);
    if (!restart && json_integer_value(version) != VERSION)
        refuse("%s is a journal of a later release; --restart empties it", journal->path);
    if (!restart && !json_equal(header, expected))
        refuse("%s is the journal of another command, other parameters or another objective; "
               "--restart empties it",
               journal->path);
}

/* Returns how many bytes to keep. A last line that is cut short was being written when the program
   ended. */
static size_t read_trials(Journal *journal, const Text *text, const json_t *expected, bool restart)
{
    size_t start = 0;
    for (int number = 1; start < text->length; number++) {
        const char *line = text->bytes + start, *end = memchr(line, '\n', text->length - start);
        const size_t length = end ? (size_t)(end - line) : text->length - start;
        json_t *value = json_loadb(line, length, 0, NULL);
        if (number == 1)
            check_header(journal, value, expected, restart);
        else if (json_is_object(value))
            json_array_append(journal->trials, value);
        else if (!end)
            return start;
        else if (strspn(line, " \t\r") < length)
            refuse("%s:%d: the line is damaged; delete it, or give --restart", journal->path,
                   number);
        json_decref(value);
        if (restart)
            return 0;
        start += length + (end != NULL);
    }
    return start;
}

Journal journal_open(const char *path, const Text *subject, bool restart)
{
    const uint64_t hash = hash_more(no_bytes, subject->bytes, subject->length);
    Journal journal = {.path = path ? strdup(path) : temporary_path(hash),
                       .temporary = !path,
                       .trials = json_array()};
    if (!journal.path || !journal.trials)
        refuse("no memory for the journal");
    struct stat file;
    journal.descriptor = open(journal.path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, DEFFILEMODE);
    if (journal.descriptor < 0 || fstat(journal.descriptor, &file) != 0)
        refuse_to_write(&journal);
    if (!S_ISREG(file.st_mode))
        refuse("--journal: %s is not a regular file", journal.path);
    if (flock(journal.descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        refuse("another flag tune is at work on %s", journal.path);

    char name[sizeof hash * 2 + 1];
    snprintf(name, sizeof name, "%016" PRIx64, hash);
    json_t *header = json_pack("{si ss}", BANNER, VERSION, "subject", name);
    Text text = text_of_descriptor(dup(journal.descriptor), journal.path);
    if (text.length != (size_t)file.st_size)
        refuse("--journal: %s is compressed, and cannot be added to", journal.path);
    const size_t kept = read_trials(&journal, &text, header, restart);
    if (ftruncate(journal.descriptor, (off_t)kept) != 0 ||
        (kept > 0 && text.bytes[kept - 1] != '\n' && write(journal.descriptor, "\n", 1) != 1))
        refuse_to_write(&journal);
    if (kept == 0)
        write_line(&journal, header);
    json_decref(header);
    free(text.bytes);
    return journal;
}

void journal_add(Journal *journal, json_t *trial)
{
    if (json_array_append_new(journal->trials, trial) != 0)
        refuse("no memory for the journal");
    write_line(journal, trial);
}

void journal_close(Journal *journal)
{
    if (journal->temporary)
        unlink(journal->path);
    close(journal->descriptor);
    json_decref(journal->trials);
    free(journal->path);
}
