#pragma once

#include "exercise.h"

void negative(const uint8_t *pixels, uint8_t *inverted, int count);

CHECKED(negative)
