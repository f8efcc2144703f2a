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

#include "core/program.h"

/* The first line is {BANNER: VERSION} with the members of the subject. */
#define BANNER "flag-journal"
enum { VERSION = 1 };

/* FNV-1a, of the header and the working folder. */
static uint64_t hash_of(const json_t *header)
{
    char folder[PATH_MAX], *line = json_dumps(header, JSON_COMPACT);
    const char *const parts[] = {line, getcwd(folder, sizeof folder)};
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (size_t k = 0; k < LENGTH(parts); k++)
        for (const char *byte = parts[k]; byte && *byte; byte++)
            hash = (hash ^ (unsigned char)*byte) * UINT64_C(0x100000001B3);
    free(line);
    return hash;
}

static char *temporary_path(const json_t *header)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    Text path = {0};
    if (state && *state == '/')
        text_print(&path, "%s", state);
    else if (home && *home)
        text_print(&path, "%s/.local/state", home);
    else
        refuse("HOME is not set, so give the evaluations a place with --journal FILE");

    text_print(&path, "/flag/journals/%016" PRIx64 ".jsonl", hash_of(header));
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

static void check_version(const Journal *journal, const json_t *header, bool restart)
{
    const json_t *version = json_object_get(header, BANNER);
    if (!version)
        refuse("%s is not a journal of flag tune, and is left as it is", journal->path);
    if (!restart && json_integer_value(version) != VERSION)
        refuse("%s is a journal of a later release; --restart empties it", journal->path);
}

static void check_subject(const Journal *journal, const json_t *header, json_t *expected)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (expected, key, value) {
        const json_t *found = json_object_get(header, key);
        if (!json_equal(found, value))
            refuse("%s is the journal of another search, whose \"%s\" is %s; --restart empties it",
                   journal->path, key, found ? json_dumps(found, JSON_ENCODE_ANY) : "missing");
    }
}

/* Reads the lines from `start` on, and returns how many bytes to keep. A last line that is cut
   short was being written when the program ended. */
static size_t read_trials(Journal *journal, const Text *text, size_t start)
{
    for (int number = 2; start < text->length; number++) {
        const char *line = text->bytes + start, *end = memchr(line, '\n', text->length - start);
        const size_t length = end ? (size_t)(end - line) : text->length - start;
        json_t *value = json_loadb(line, length, 0, NULL);
        const bool is_trial = json_is_object(value);
        if (is_trial)
            json_array_append(journal->trials, value);
        json_decref(value);
        if (!is_trial && !end)
            break;
        if (!is_trial && strspn(line, " \t\r") < length)
            refuse("%s:%d: the line is damaged; delete it, or give --restart", journal->path,
                   number);
        start += length + (end != NULL);
    }
    return start;
}

/* Returns how many bytes to keep, which are none if there is no trial among them. */
static size_t read_journal(Journal *journal, const Text *text, json_t *expected, bool restart)
{
    static const char order_mark[] = "\uFEFF";
    if (text->length == 0)
        return 0;
    const size_t start =
        strncmp(text->bytes, order_mark, strlen(order_mark)) == 0 ? strlen(order_mark) : 0;
    const size_t end = strcspn(text->bytes, "\n");
    json_t *header = json_loadb(text->bytes + start, end - start, 0, NULL);
    check_version(journal, header, restart);
    const size_t kept = restart ? 0 : read_trials(journal, text, end + 1);
    const bool has_trials = json_array_size(journal->trials) > 0;
    if (has_trials)
        check_subject(journal, header, expected);
    json_decref(header);
    return has_trials ? kept : 0;
}

/* Never in the place of a standard stream that is closed, whose text would go into the file. */
static int open_to_append(const char *path)
{
    const int first = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, DEFFILEMODE);
    if (first < 0 || first > STDERR_FILENO)
        return first;
    const int second = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(first);
    return second;
}

Journal journal_open(const char *path, json_t *subject, bool restart)
{
    json_t *header = json_pack("{si}", BANNER, VERSION);
    if (json_object_update_new(header, subject) != 0)
        refuse("no memory for the journal");
    Journal journal = {.path = path ? strdup(path) : temporary_path(header),
                       .temporary = !path,
                       .trials = json_array()};
    if (!journal.path || !journal.trials)
        refuse("no memory for the journal");
    struct stat file;
    journal.descriptor = open_to_append(journal.path);
    if (journal.descriptor < 0 || fstat(journal.descriptor, &file) != 0)
        refuse_to_write(&journal);
    if (!S_ISREG(file.st_mode))
        refuse("--journal: %s is not a regular file", journal.path);
    if (flock(journal.descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        refuse("another flag tune is at work on %s", journal.path);

    Text text = text_of_descriptor(dup(journal.descriptor), journal.path);
    const size_t kept = read_journal(&journal, &text, header, restart);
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
