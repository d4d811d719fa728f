#pragma once

#include "exercise.h"

void amplify(float *samples, float gain, int count);

CHECKED(amplify)
