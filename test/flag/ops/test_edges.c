/* No call touches memory beyond its operands, which here end where their pages do. BLIS 0.9's
   kernels for small products would. */
#include <sys/mman.h>
#include <unistd.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"

enum { OPERANDS = 3, LARGEST = 40, ROUNDS = 1500 };

static const size_t ROOM = 1 << 20;

/* A random matrix, by rows or by columns, whose last element is followed by a forbidden page. */
static FLAG_Obj at_the_edge(int which, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    static char *edges[OPERANDS];
    if (edges[which] == NULL) {
        const size_t page = (size_t)sysconf(_SC_PAGESIZE);
        char *pages = mmap(NULL, ROOM + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_that(pages != MAP_FAILED && mprotect(pages, ROOM, PROT_READ | PROT_WRITE) == 0);
        edges[which] = pages + ROOM;
    }
    const bool by_rows = chance_between(0, 1);
    FLAG_Obj A;
    assert_success(FLAG_Obj_create_without_buffer(type, m, n, &A));
    assert_success(FLAG_Obj_attach_buffer(edges[which] - m * n * FLAG_Obj_datatype_size(type),
                                          by_rows ? n : 1, by_rows ? 1 : m, &A));
    assert_success(FLAG_Random_matrix(A));
    return A;
}

static FLAG_Dim any_size(void)
{
    return chance_between(1, LARGEST);
}

TEST(products_stay_inside)
{
    if (on_gpu())
        skip();
    FOR_EACH_TYPE (type)
        for (int round = 0; round < ROUNDS; round++) {
            const FLAG_Dim m = any_size(), n = any_size(), k = any_size();
            describe_case("%s, %ld x %ld x %ld", type_name(type), m, n, k);
            FLAG_Obj A = at_the_edge(0, type, m, k), B = at_the_edge(1, type, k, n);
            FLAG_Obj C = at_the_edge(2, type, m, n);
            assert_success(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A, B,
                                     round % 2 ? FLAG_TWO : FLAG_ZERO, C));
            assert_success(FLAG_Obj_free(&C));
            C = at_the_edge(2, type, m, m);
            assert_success(
                FLAG_Herk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_ONE, A, FLAG_TWO, C));
            assert_success(FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE,
                                     FLAG_UNIT_DIAG, FLAG_ONE, C, A));
            FLAG_Obj_free(&A), FLAG_Obj_free(&B), FLAG_Obj_free(&C);
        }
}

TEST(leaves_stay_inside)
{
    if (on_gpu())
        skip();
    FOR_EACH_TYPE (type)
        for (FLAG_Dim n = 1; n < 250; n += n < LARGEST ? 1 : chance_between(1, 9)) {
            describe_case("%s, order %ld", type_name(type), n);
            FLAG_Obj A = at_the_edge(0, type, n, n);
            assert_success(FLAG_Random_spd_matrix(FLAG_LOWER_TRIANGULAR, A));
            assert_success(FLAG_Chol_leaf(A));
            assert_success(FLAG_Trinv_leaf(A));
            assert_success(FLAG_Ttmm_leaf(A));
            assert_success(FLAG_Obj_free(&A));
        }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(products_stay_inside),
        library_test(leaves_stay_inside),
    };
    return RUN_TESTS(tests, argc, argv);
}
