#include "catalog.h"

#include <string.h>

#include "studies/study.h"

#define ADDRESS(operation) &(operation),
const Operation *const operations[] = {EACH_OPERATION(ADDRESS) NULL};

const Operation *operation_find(const char *name)
{
    for (const Operation *const *operation = operations; *operation; operation++)
        if (strcmp(name, (*operation)->name) == 0)
            return *operation;
    refuse("unknown operation '%s'; 'flag list' shows them all", name);
}

const Operation *operation_find_for_variant(const char *name)
{
    const Operation *operation = study_find(name) ? NULL : operation_find(name);
    if (!operation || !operation->goal)
        refuse("%s is composed of other operations, and takes no variant of yours", name);
    return operation;
}
