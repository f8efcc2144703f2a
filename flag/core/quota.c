#include "quota.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { KILOBYTE = 1024, LONGEST_LINE = PATH_MAX };

/* BLIS ends the process if it gets no buffers to pack into, so this much is never on offer. */
enum { RESERVED_BYTES = 32 << 20 };

static const flag_quota UNLIMITED = {SIZE_MAX, SIZE_MAX};

static size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t excess(size_t a, size_t b)
{
    return a - lesser(a, b);
}

flag_quota flag_quota_least(flag_quota a, flag_quota b)
{
    return (flag_quota){lesser(a.total, b.total), lesser(a.available, b.available)};
}

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    const bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path;
    return fits ? fopen(path, "re") : NULL;
}

/* The number after `key` at the start of a line. */
static size_t number_in(const char *folder, const char *name, const char *key, size_t otherwise)
{
    FILE *file = open_in(folder, name);
    if (file == NULL)
        return otherwise;
    size_t number = otherwise;
    for (char line[128]; fgets(line, sizeof line, file) != NULL;)
        if (strncmp(line, key, strlen(key)) == 0) {
            char *const start = line + strlen(key), *end = NULL;
            const size_t value = strtoull(start, &end, 10);
            number = end > start ? value : otherwise;
            break;
        }
    fclose(file);
    return number;
}

static size_t pages(int which)
{
    return (size_t)sysconf(which) * (size_t)sysconf(_SC_PAGESIZE);
}

/* MemAvailable counts the file cache, which is free for the asking. */
flag_quota flag_machine_quota(void)
{
    const size_t unused = pages(_SC_AVPHYS_PAGES) / KILOBYTE;
    return (flag_quota){pages(_SC_PHYS_PAGES),
                        number_in("/proc", "meminfo", "MemAvailable:", unused) * KILOBYTE};
}

/* ---- ulimit ---- */

static flag_quota resource_quota(int resource, const char *usage_key)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return UNLIMITED;
    const size_t used = number_in("/proc/self", "status", usage_key, 0) * KILOBYTE;
    return (flag_quota){limit.rlim_cur, excess(limit.rlim_cur, used + RESERVED_BYTES)};
}

flag_quota flag_ulimit_quota(void)
{
    return flag_quota_least(resource_quota(RLIMIT_AS, "VmSize:"),
                            resource_quota(RLIMIT_DATA, "VmData:"));
}

/* ---- cgroups ---- */

typedef struct cgroup_version {
    const char *file_system;
    const char *controller;    /* version 2 has one hierarchy for all, and names none */
    const char *limit, *usage; /* files */
    const char *active_cache, *inactive_cache; /* keys in memory.stat */
} cgroup_version;

static const cgroup_version VERSIONS[] = {
    {"cgroup", "memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file ",
     "total_inactive_file "},
    {"cgroup2", "", "memory.max", "memory.current", "active_file ", "inactive_file "},
};

/* Whether a list with commas has the item. */
static bool lists(char *list, const char *item)
{
    while (list != NULL)
        if (strcmp(strsep(&list, ","), item) == 0)
            return true;
    return false;
}

/* The process's group, from lines of "number:controllers:path". It lies in `line`, or is NULL. */
static const char *find_group(const char *process, const cgroup_version *version,
                              char line[static LONGEST_LINE])
{
    FILE *file = open_in(process, "cgroup");
    if (file == NULL)
        return NULL;
    const char *group = NULL;
    while (group == NULL && fgets(line, LONGEST_LINE, file) != NULL) {
        char *rest = line;
        strsep(&rest, ":");
        if (lists(strsep(&rest, ":"), version->controller))
            group = strsep(&rest, "\n");
    }
    fclose(file);
    return group;
}

/* Version 1 also tells the limit of groups above those that a container sees. */
static flag_quota group_quota(const char *folder, const cgroup_version *version)
{
    const size_t limit =
        lesser(number_in(folder, version->limit, "", SIZE_MAX),
               number_in(folder, "memory.stat", "hierarchical_memory_limit ", SIZE_MAX));
    if (limit > SIZE_MAX / 4)
        return UNLIMITED;
    const size_t cache = number_in(folder, "memory.stat", version->active_cache, 0) +
                         number_in(folder, "memory.stat", version->inactive_cache, 0);
    const size_t used = excess(number_in(folder, version->usage, "", 0), cache);
    return (flag_quota){limit, excess(limit, used)};
}

/* Of a group and those above it, if this line of mountinfo mounts them. Its fields are
   "id parent device root mount-point ... - file-system source options". */
static flag_quota mount_quota(char *line, const cgroup_version *version, const char *group)
{
    enum { ROOT = 3, MOUNT_POINT, FILE_SYSTEM = 2, OPTIONS = 4, FIELDS };
    char *before[FIELDS], *after[FIELDS], *rest = strstr(line, " - ");
    for (int k = 0; k < FIELDS; k++)
        after[k] = strsep(&rest, " \n");
    for (int k = 0; k < FIELDS; k++)
        before[k] = strsep(&line, " ");
    if (after[OPTIONS] == NULL || before[MOUNT_POINT] == NULL ||
        strcmp(after[FILE_SYSTEM], version->file_system) != 0 ||
        (version->controller[0] != '\0' && !lists(after[OPTIONS], version->controller)))
        return UNLIMITED;

    const size_t hidden = strcmp(before[ROOT], "/") == 0 ? 0 : strlen(before[ROOT]);
    char folder[PATH_MAX];
    if (strncmp(group, before[ROOT], hidden) != 0 ||
        (group[hidden] != '/' && group[hidden] != '\0') ||
        snprintf(folder, sizeof folder, "%s%s", before[MOUNT_POINT], group + hidden) >= PATH_MAX)
        return UNLIMITED;

    flag_quota quota = group_quota(folder, version);
    for (char *slash; (slash = strrchr(folder + strlen(before[MOUNT_POINT]), '/')) != NULL;) {
        *slash = '\0';
        quota = flag_quota_least(quota, group_quota(folder, version));
    }
    return quota;
}

static flag_quota hierarchy_quota(const char *process, const cgroup_version *version)
{
    char membership[LONGEST_LINE];
    const char *group = find_group(process, version, membership);
    FILE *mounts = group != NULL ? open_in(process, "mountinfo") : NULL;
    if (mounts == NULL)
        return UNLIMITED;
    flag_quota quota = UNLIMITED;
    for (char line[LONGEST_LINE]; fgets(line, sizeof line, mounts) != NULL;)
        quota = flag_quota_least(quota, mount_quota(line, version, group));
    fclose(mounts);
    return quota;
}

flag_quota flag_cgroup_quota(const char *process)
{
    return flag_quota_least(hierarchy_quota(process, &VERSIONS[0]),
                            hierarchy_quota(process, &VERSIONS[1]));
}
