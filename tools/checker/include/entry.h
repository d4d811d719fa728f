// CHECKED(function) lets the checker call a function, whatever its parameters are.
// Nothing here is needed to solve an exercise.
#pragma once

#include "value.h"

namespace checker {

template <typename Element> Element *as(Value value, Element * /* type */) {
    return (Element *)value.pointer;
}

template <typename Number> Number as(Value value, Number /* type */) {
    return (Number)value.number;
}

// Takes one more of the values for each parameter, until there are enough.
template <typename... Parameters, typename... Taken>
void call(void (*function)(Parameters...), const Value *values, Taken... taken) {
    if constexpr (sizeof...(Taken) == sizeof...(Parameters)) {
        function(as(taken, Parameters{})...);
    } else {
        call(function, values + 1, taken..., *values);
    }
}

} // namespace checker

#define CHECKED(function)                                                                          \
    extern "C" void checker_entry(const Value *values) {                                           \
        checker::call(function, values);                                                           \
    }
