#pragma once

#include "exercise.h"

void differences(const float *readings, float *changes, int count);

CHECKED(differences)
