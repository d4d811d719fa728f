// One of the functions in warpsim.h, or NULL on a GPU.
#pragma once

#include "warpsim.h"

#include <dlfcn.h>

#define LOOK_UP(function) ((__typeof__(function) *)dlsym(RTLD_DEFAULT, #function))
