#pragma once

#include "exercise.h"

void interest(float *balances, int count, int years);

CHECKED(interest)
