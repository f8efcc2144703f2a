/* The order in which thread blocks take the tiles of a product. */
#pragma once

#include "cuda/common/kernel.cuh"

namespace flag
{

/* Tiles are numbered down the columns of bands of this many tile rows. The blocks that run at one
   time then cover a near square, and find most of their operands in the L2 cache. */
constexpr int BAND = 12;

struct Place {
    int i, j;
};

FLAG_DEVICE Place place_in_rectangle(int number, int rows, int columns)
{
    const int top = number / (BAND * columns) * BAND, place = number - top * columns;
    const int height = min(BAND, rows - top);
    return {top + place % height, place / height};
}

/* Each band is a rectangle followed by a triangle. */
FLAG_DEVICE Place place_in_triangle(int number, int rows)
{
    int top = 0, place = number, height = min(BAND, rows);
    while (place >= top * height + height * (height + 1) / 2) {
        place -= top * height + height * (height + 1) / 2;
        top += height;
        height = min(BAND, rows - top);
    }
    int j = min(place / height, top);
    for (place -= j * height; place >= height; j++, top++)
        place -= height--;
    return {top + place, j};
}

} // namespace flag
