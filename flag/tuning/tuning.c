/* Where the user's table lies, and the calls on a context's table. */
#include "tuning.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "core/call.h"
#include "core/context.h"
#include "file.h"

enum { MODEL_BYTES = 256 };

/* Asks the CPU itself, since /proc/cpuinfo can take milliseconds. */
static void name_cpu(char name[static MODEL_BYTES])
{
#ifdef __x86_64__
    unsigned brand[13] = {0};
    for (unsigned k = 0, *part = brand; k < 3; k++, part += 4)
        __get_cpuid(0x80000002 + k, part, part + 1, part + 2, part + 3);
    snprintf(name, MODEL_BYTES, "cpu %s", (const char *)brand);
#else
    struct utsname system;
    snprintf(name, MODEL_BYTES, "cpu %s", uname(&system) == 0 ? system.machine : "");
#endif
}

/* "NVIDIA H100 80GB HBM3" is nvidia-h100-80gb-hbm3, in any locale. */
static void name_model(const flag_device *device, char model[static MODEL_BYTES])
{
    if (device->number == DEVICE_HOST)
        name_cpu(model);
    else
        snprintf(model, MODEL_BYTES, "%s", device->name);

    char *end = model;
    bool gap = false;
    for (const char *from = model; *from != '\0'; from++) {
        const char letter = (char)(*from >= 'A' && *from <= 'Z' ? *from - 'A' + 'a' : *from);
        const bool kept = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
        if (kept && gap && end > model)
            *end++ = '-';
        if (kept)
            *end++ = letter;
        gap = !kept;
    }
    *end = '\0';
}

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value != NULL && *value != '\0' ? value : NULL;
}

/* Gives the path of the user's table, or returns why it has none. */
static const char *locate(const flag_device *device, char path[static PATH_MAX])
{
    const char *chosen = variable("FLAG_TUNING"), *data = variable("XDG_DATA_HOME");
    const char *root = variable("HOME"), *below = "/.local/share/flag/tuning";
    if (chosen != NULL) {
        if (strcmp(chosen, "off") == 0)
            return "FLAG_TUNING is off";
        root = chosen;
        below = "";
    } else if (data != NULL && *data == '/') {
        root = data;
        below = "/flag/tuning";
    }
    if (root == NULL)
        return "neither FLAG_TUNING nor HOME is set";

    char model[MODEL_BYTES];
    name_model(device, model);
    const int length = snprintf(path, PATH_MAX, "%s%s/%s.txt", root, below, model);
    return length < PATH_MAX ? NULL : "its path is too long";
}

/* The file that a caller means. */
static void resolve(flag_call *call, const char *given, char path[static PATH_MAX])
{
    if (!flag_ok(call))
        return;
    const char *cause = given == NULL ? locate(&call->context->device, path) : NULL;
    if (cause != NULL)
        flag_call_fail(call, FLAG_ERROR_FILE, "the user's tuning table has no place: %s", cause);
    if (given != NULL && (*given == '\0' || strcmp(given, "-") == 0 ||
                          snprintf(path, PATH_MAX, "%s", given) >= PATH_MAX))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "path must name a file");
}

static void clear(flag_tuning *tuning)
{
    flag_table_clear(&tuning->table);
    tuning->path[0] = '\0';
    tuning->warning = (flag_status){.code = FLAG_SUCCESS};
}

/* It may be of a later release, or mistyped. */
static void warn_of_unknown_entry(flag_tuning *tuning)
{
    const flag_tuned *entry = tuning->table.entries;
    for (size_t k = 0; k < tuning->table.count; k++)
        if (entry[k].unknown)
            snprintf(tuning->warning.message, sizeof tuning->warning.message,
                     "%.300s:%lld: this entry is not followed: FLAG " FLAG_VERSION
                     " cannot tune %.40s with %.40s",
                     tuning->path, (long long)entry[k].line, entry[k].key.operation,
                     entry[k].variant);
}

static FLAG_Error load(const char *call, flag_tuning *tuning, const char path[static PATH_MAX])
{
    flag_table table = {0};
    const FLAG_Error error = flag_table_read(call, path, &table);
    if (error == FLAG_SUCCESS) {
        clear(tuning);
        tuning->table = table;
        snprintf(tuning->path, sizeof tuning->path, "%s", path);
        warn_of_unknown_entry(tuning);
    }
    return error;
}

/* A home that cannot be entered has no table, whereas a fault in FLAG_TUNING is worth a warning. */
void flag_tuning_open(FLAG_Context *context)
{
    static const char call[] = "the tuning table is ignored";
    const char *chosen = variable("FLAG_TUNING");
    char path[PATH_MAX];
    if (locate(&context->device, path) != NULL)
        return;
    const int cause = access(path, F_OK) == 0 ? 0 : errno;
    if (cause == ENOENT || (cause != 0 && chosen == NULL))
        return;
    if (cause == ENOTDIR)
        flag_fail(FLAG_ERROR_FILE, call, "FLAG_TUNING must be a folder or 'off', unlike %s",
                  chosen);
    else
        load(call, &context->tuning, path);
    if (context->status.code != FLAG_SUCCESS)
        context->tuning.warning = context->status;
    context->status = (flag_status){.code = FLAG_SUCCESS};
}

FLAG_Error FLAG_Tuning_load(const char *path)
{
    flag_call call = flag_call_begin(__func__);
    char file[PATH_MAX];
    resolve(&call, path, file);
    return flag_ok(&call) ? load(call.name, &call.context->tuning, file) : call.error;
}

FLAG_Error FLAG_Tuning_clear(void)
{
    const flag_call call = flag_call_begin(__func__);
    if (flag_ok(&call))
        clear(&call.context->tuning);
    return call.error;
}

FLAG_Error FLAG_Tuning_save(const char *path)
{
    flag_call call = flag_call_begin(__func__);
    char file[PATH_MAX];
    resolve(&call, path, file);
    if (!flag_ok(&call))
        return call.error;
    flag_table *table = &call.context->tuning.table;
    const FLAG_Error error = flag_table_merge(call.name, file, table);
    for (size_t k = 0; k < table->count && error == FLAG_SUCCESS; k++)
        table->entries[k].unsaved = false;
    return error;
}

void flag_put_tuned(flag_call *call, flag_tuned entry)
{
    entry.unsaved = true;
    if (flag_ok(call) && !flag_table_put(&call->context->tuning.table, &entry))
        flag_call_fail(call, FLAG_ERROR_MEMORY, "no memory for the entry");
}

bool flag_has_tuned(const flag_call *call)
{
    return call->context->tuning.table.count > 0;
}

/* A block size is good only under the strategy that it was measured with. */
const flag_tuned *flag_find_tuned(const flag_call *call, const flag_key *key, bool *lookahead)
{
    const FLAG_Context *context = call->context;
    const flag_tuned *entry = flag_table_nearest(&context->tuning.table, key);
    const bool may_differ = !context->strategy_is_set && !context->async;
    if (entry == NULL || (!may_differ && entry->strategy != context->strategy))
        return NULL;
    *lookahead = context->lookahead_is_set ? context->plan.enabled : entry->lookahead;
    return entry;
}
