#include "nlopt_calls.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "program.h"

/* From the program's folder. The build puts the library that goes with nlopt.h there. */
static const char library_path[] = "../lib/flag/nlopt.so";

NLopt nlopt;

static void *symbol(void *library, const char *name)
{
    void *address = library ? dlsym(library, name) : NULL;
    if (!address)
        refuse("cannot load NLopt: %s", dlerror());
    return address;
}

void nlopt_require(void)
{
    if (nlopt.optimize)
        return;
    char *path = program_relative_path(library_path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    nlopt.create = symbol(library, "nlopt_create");
    nlopt.destroy = symbol(library, "nlopt_destroy");
    nlopt.set_min_objective = symbol(library, "nlopt_set_min_objective");
    nlopt.add_equality_mconstraint = symbol(library, "nlopt_add_equality_mconstraint");
    nlopt.set_lower_bounds = symbol(library, "nlopt_set_lower_bounds");
    nlopt.set_upper_bounds = symbol(library, "nlopt_set_upper_bounds");
    nlopt.set_initial_step = symbol(library, "nlopt_set_initial_step");
    nlopt.set_xtol_abs1 = symbol(library, "nlopt_set_xtol_abs1");
    nlopt.set_maxeval = symbol(library, "nlopt_set_maxeval");
    nlopt.force_stop = symbol(library, "nlopt_force_stop");
    nlopt.optimize = symbol(library, "nlopt_optimize");
}
