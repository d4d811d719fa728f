#include "ptx/module.h"

#include "ptx/code.h"

Type type_named(const char *name, size_t length) {
    static const struct {
        const char *name;
        Type type;
    } ODD_ONES[] = {
        {"pred", {'p', 1, false}},   {"f16x2", {'f', 16, true}}, {"bf16", {'B', 16, false}},
        {"bf16x2", {'B', 16, true}}, {"tf32", {'t', 32, false}},
    };
    for (size_t at = 0; at < COUNT_OF(ODD_ONES); at++) {
        if (is_among(name, length, ODD_ONES[at].name)) {
            return ODD_ONES[at].type;
        }
    }
    if (is_among(name, length, "b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f16 f32 f64 b128")) {
        return (Type){name[0], (uint8_t)strtol(name + 1, NULL, 10), false};
    }
    return (Type){0};
}

int module_find(const Module *module, int scope, const char *name) {
    for (;; scope = module->outer_scopes.at[scope]) {
        int symbol = names_get(&module->names, scope, name);
        if (symbol >= 0 || scope == 0) {
            return symbol;
        }
    }
}

static void function_free(Function *function) {
    for (size_t at = 0; at < function->statements.count; at++) {
        free(function->statements.at[at].terms.at);
    }
    code_free(function->code);
    free(function->statements.at);
    free(function->results.at);
    free(function->parameters.at);
    free(function);
}

void module_free(Module *module) {
    for (size_t at = 0; at < module->functions.count; at++) {
        function_free(module->functions.at[at]);
    }
    for (size_t at = 0; at < module->symbols.count; at++) {
        free(module->symbols.at[at].initial.at);
    }
    for (size_t at = 0; at < module->strings.count; at++) {
        free(module->strings.at[at]);
    }
    free(module->functions.at);
    free(module->symbols.at);
    free(module->strings.at);
    free(module->outer_scopes.at);
    free(module->names.entries);
    free(module);
}
