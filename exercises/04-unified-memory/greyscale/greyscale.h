#pragma once

#include "exercise.h"

void greyscale(const uint8_t *colour, uint8_t *grey, int width, int height);

CHECKED(greyscale)
