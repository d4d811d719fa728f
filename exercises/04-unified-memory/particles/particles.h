#pragma once

#include "exercise.h"

void particles(float *positions, float *speeds, float seconds, int count);

CHECKED(particles)
