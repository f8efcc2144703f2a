#include "band.h"

#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

const char *storage_name(band_storage storage)
{
    return storage == BAND_STORAGE ? "band storage" : "full storage";
}

dense band_within(FLAG_Dim kl, FLAG_Dim ku, dense A, double complex outside)
{
    const dense B = copy_of(A);
    FOR_EACH_ENTRY (i, j, B)
        if (i - j > kl || j - i > ku)
            *at(B, i, j) = (entry){outside, 0};
    return B;
}

dense band_of(FLAG_Dim kl, FLAG_Dim ku, dense A)
{
    return band_within(kl, ku, A, 0);
}

static void free_band(void *band)
{
    FLAG_Obj_free(band);
}

FLAG_Obj scratch_band(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku)
{
    FLAG_Obj *A = scratch_memory(sizeof *A);
    assert_success(FLAG_Obj_create_band(type, m, n, kl, ku, A));
    scratch_defer(free_band, A);
    return *A;
}

FLAG_Obj place_band(FLAG_Datatype type, band_storage storage, FLAG_Dim kl, FLAG_Dim ku, dense value)
{
    const FLAG_Dim m = value.m, n = value.n, ld = m + 2;
    void *image = poisoned_buffer(type, ld * (n + 2));
    FOR_EACH_ENTRY (i, j, value)
        if (i - j <= kl && j - i <= ku)
            store(type, image, i + 1 + (j + 1) * ld, at(value, i, j)->value);
    const FLAG_Obj frame = scratch_object(type, ld, n + 2);
    assert_success(FLAG_Obj_set_from_buffer(image, &frame));

    const FLAG_Obj full = FLAG_Obj_as_band(FLAG_Obj_view(frame, 1, 1, m, n), kl, ku);
    if (storage == FULL_STORAGE)
        return full;
    const FLAG_Obj A = scratch_band(type, m, n, kl, ku);
    assert_success(FLAG_Band_copy(full, A));
    return A;
}

dense band_contents(FLAG_Obj A)
{
    const FLAG_Obj B = scratch_object(FLAG_Obj_datatype(A), FLAG_Obj_length(A), FLAG_Obj_width(A));
    assert_success(FLAG_Band_copy(A, B));
    return contents(B);
}
