#include "weighted_median.h"

#include "core/random.h"

static void exchange(flag_weighted *a, flag_weighted *b)
{
    const flag_weighted kept = *a;
    *a = *b;
    *b = kept;
}

/* Ties go by row, so that equal values cost no more than others. */
static bool precedes(flag_weighted a, flag_weighted b)
{
    return a.value < b.value || (a.value == b.value && a.row < b.row);
}

/* Hoare's selection. The item lies in first..last, and `wanted` counts from there. */
FLAG_Dim flag_weighted_median(flag_weighted *items, FLAG_Dim count, double wanted)
{
    FLAG_Dim first = 0, last = count - 1;
    while (first < last) {
        const uint64_t span = (uint64_t)(last - first + 1);
        exchange(&items[first + (FLAG_Dim)(flag_random_bits(0, span) % span)], &items[last]);
        FLAG_Dim place = first;
        double below = 0.0;
        for (FLAG_Dim k = first; k < last; k++) {
            if (precedes(items[k], items[last])) {
                below += items[k].weight;
                exchange(&items[k], &items[place++]);
            }
        }
        exchange(&items[place], &items[last]);

        if (place > first && below >= wanted) {
            last = place - 1;
        } else if (place < last && below + items[place].weight < wanted) {
            wanted -= below + items[place].weight;
            first = place + 1;
        } else {
            return place;
        }
    }
    return first;
}
