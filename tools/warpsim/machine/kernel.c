// What is worked out about a kernel once, before its first launch.
#include "machine/machine.h"

enum { USUAL_SHARED_BYTES = 48 << 10 };

static void find_shared_variables(Kernel *kernel, Function *function, bool *seen) {
    const Module *module = function->module;
    const Code *code = function_code(function);
    for (size_t at = 0; at < code->symbols_used.count; at++) {
        int index = code->symbols_used.at[at];
        const Symbol *symbol = &module->symbols.at[index];
        if (seen[index]) {
            continue;
        }
        seen[index] = true;
        if (symbol->space == SPACE_FUNCTION) {
            find_shared_variables(kernel, module->functions.at[symbol->address], seen);
        } else if (!symbol->external) {
            *APPEND(kernel->shared_variables) = index;
            kernel->static_shared_bytes =
                round_up(kernel->static_shared_bytes, symbol->alignment) + symbol->size;
        }
    }
}

Kernel *kernel_new(Function *function) {
    Kernel *kernel = allocate(1, sizeof(Kernel));
    kernel->function = function;
    kernel->name = readable_name(function->name);
    kernel->tally = tally_new(kernel->name);

    bool *seen = allocate(function->module->symbols.count, sizeof(bool));
    find_shared_variables(kernel, function, seen);
    free(seen);
    kernel->most_dynamic_shared_bytes =
        USUAL_SHARED_BYTES - smaller(kernel->static_shared_bytes, USUAL_SHARED_BYTES);
    return kernel;
}
