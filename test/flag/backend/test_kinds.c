/* The tables that are indexed by the kind of an operation, in which a missing entry is silently
   zero. */
#include <string.h>

#include "core/context.h"
#include "support/harness.h"

TEST(every_kind_has_traits_and_a_name_of_its_own)
{
    for (flag_op_kind kind = 0; kind < OP_KINDS; kind++) {
        describe_case("kind %d", kind);
        assert_that(flag_kinds[kind].name != NULL);
        assert_that(flag_has_effect(kind, WRITES_C | CAN_FAIL));
        for (flag_op_kind earlier = 0; earlier < kind; earlier++)
            assert_that(strcmp(flag_kinds[earlier].name, flag_kinds[kind].name) != 0);
    }
}

/* Loops do the work of these, unless a backend says that it fuses them. */
static bool is_optional(flag_op_kind kind)
{
    return kind == OP_TO_TRIDIAGONAL || kind == OP_TO_BIDIAGONAL || kind == OP_TO_HESSENBERG ||
           kind == OP_HEVD || kind == OP_SVD;
}

TEST(every_kind_has_a_kernel_on_the_host)
{
    const flag_backend *host = FLAG_Get_context()->cpu.backend;
    for (flag_op_kind kind = 0; kind < OP_KINDS; kind++) {
        describe_case("kind %d, %s", kind, flag_kinds[kind].name);
        const bool is_for_bands = kind == OP_ELIMINATE || kind == OP_UNSWAP || kind == OP_SOLVE;
        const flag_kernels *kernels = is_for_bands ? &host->banded : &host->dense;
        assert_that((flag_kernel_for(kernels, kind) == NULL) == is_optional(kind));
    }
    assert_that(host->fuses_spectral == NULL);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_kind_has_traits_and_a_name_of_its_own),
        library_test(every_kind_has_a_kernel_on_the_host),
    };
    return RUN_TESTS(tests, argc, argv);
}
