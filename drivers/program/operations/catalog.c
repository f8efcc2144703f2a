#include "catalog.h"

#include <string.h>

#include "studies/study.h"
#include "user/operation_file.h"

#define ADDRESS(operation) &(operation),
const Operation *const operations[] = {EACH_OPERATION(ADDRESS) NULL};

const Operation *operation_find(const char *name)
{
    for (const Operation *const *operation = operations; *operation; operation++)
        if (strcmp(name, (*operation)->name) == 0)
            return *operation;
    const char *suffix = strrchr(name, '.');
    if (suffix && strcmp(suffix, ".c") == 0)
        return operation_load(name);
    refuse("unknown operation '%s'; 'flag list' shows them all, and one of your own is a file "
           "NAME.c",
           name);
}

const Operation *operation_find_for_variant(const char *name)
{
    const Operation *operation = study_find(name) ? NULL : operation_find(name);
    if (!operation || (operation_is_builtin(operation) && !operation->goal))
        refuse("%s is composed of other operations, and takes no variant of yours", name);
    return operation;
}
