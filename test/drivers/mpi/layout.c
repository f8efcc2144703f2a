/* Where the elements lie. */
#include "worker.h"

typedef FLAG_Dim index_map(const FLAG_Dist *A, FLAG_Dim index);

/* The indices of one axis that the grid's row or column `place` of `count` must hold, in order. */
static void check_maps(const FLAG_Dist *A, FLAG_Dim size, FLAG_Dim local_size, int place, int count,
                       index_map *to_local, index_map *to_global)
{
    FLAG_Dim held = 0;
    for (FLAG_Dim k = 0; k < size; k++) {
        const bool is_here = k / FLAG_Dist_block_size(A) % count == place;
        expect(to_local(A, k) == (is_here ? held : -1));
        if (is_here)
            expect(to_global(A, held++) == k);
    }
    expect(held == local_size);
    expect(to_local(A, size) == -1);
    expect_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, 0, "outside the matrix");
    expect(to_global(A, held) == -1);
    expect_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, 0, "outside the local part");
}

static void fill_in_place(const FLAG_Dist *A, FLAG_Obj whole)
{
    const FLAG_Obj local = FLAG_Dist_local(A);
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(local); j++)
        for (FLAG_Dim i = 0; i < FLAG_Obj_length(local); i++)
            FLAG_Copy(
                FLAG_Obj_view(whole, FLAG_Dist_global_row(A, i), FLAG_Dist_global_col(A, j), 1, 1),
                FLAG_Obj_view(local, i, j, 1, 1));
}

static void check_layout(FLAG_Grid *grid, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim nb)
{
    describe_case("layout of %d x %d by %d", (int)m, (int)n, (int)nb);
    const int rows = FLAG_Grid_rows(grid);
    const FLAG_Obj first = FLAG_Obj_transposed(random_matrix(type, n, m));
    FLAG_Dist *A = scattered(grid, first, nb);
    expect(distance(gathered(grid, A), first) == 0);

    const FLAG_Obj local = FLAG_Dist_local(A), second = random_matrix(type, m, n);
    check_maps(A, m, FLAG_Obj_length(local), rank % rows, rows, FLAG_Dist_local_row,
               FLAG_Dist_global_row);
    check_maps(A, n, FLAG_Obj_width(local), rank / rows, FLAG_Grid_cols(grid), FLAG_Dist_local_col,
               FLAG_Dist_global_col);
    fill_in_place(A, second);
    expect(distance(gathered(grid, A), second) == 0);
    expect_success(FLAG_Dist_free(A));
}

void test_layout(FLAG_Grid *grid)
{
    check_layout(grid, FLAG_FLOAT, 19, 14, 3);
    check_layout(grid, FLAG_DOUBLE, 8, 16, 4);
    check_layout(grid, FLAG_COMPLEX, 5, 3, 0);
    check_layout(grid, FLAG_DOUBLE_COMPLEX, 5, 7, 1);
    check_layout(grid, FLAG_DOUBLE, 0, 5, 2);
}
