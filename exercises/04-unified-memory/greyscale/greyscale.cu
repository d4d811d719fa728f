// Colour to grey.
//
// README.md has the task. To try your work: ./course check greyscale
#include "greyscale.h"

// GAP (about 9 lines): the kernel.

// END OF GAP

void greyscale(const uint8_t *colour, uint8_t *grey, int width, int height) {
    // GAP (about 4 lines): launch it on a 2-D grid.

    // END OF GAP
}
