// Before main, nvcc's start-up code registers each file's kernels and variables. A file's PTX is
// parsed when one of those is first used.
#include "api/runtime.h"
#include "base/settings.h"

typedef struct Unit {
    Ptx ptx;
    Module *module;
} Unit;

// A kernel or a variable, which the host knows by the address of a stand-in of its own.
typedef struct Entry {
    const void *host;
    Unit *unit;
    const char *name;
    Kernel *kernel;
} Entry;

static LIST(Unit *) units;
static LIST(Entry) entries;

static void set_initial_values(const Module *module, const Symbol *symbol) {
    Region *region = region_near(symbol->address);
    size_t size = type_bytes(symbol->type);
    memset(region->data, 0, region->size);
    for (size_t at = 0; at < symbol->initial.count; at++) {
        Term term = symbol->initial.at[at];
        int named = term.name != NULL ? module_find(module, 0, term.name) : -1;
        uint64_t value = term.literal.bits;
        if (named >= 0) {
            const Symbol *target = &module->symbols.at[named];
            value += target->address + (target->space == SPACE_FUNCTION ? FUNCTION_WINDOW : 0);
        }
        memcpy(region->data + at * size, &value, smaller(size, sizeof value));
    }
    if (region->state != NULL) {
        memset(region->state, BYTE_SET, region->size);
    }
}

static bool has_storage(const Symbol *symbol) {
    return (symbol->space == SPACE_GLOBAL || symbol->space == SPACE_CONST) && !symbol->external;
}

static void place_variables(Module *module) {
    uint64_t next_slot = DYNAMIC_SHARED_SLOT + 1;
    for (size_t at = 0; at < module->symbols.count; at++) {
        Symbol *symbol = &module->symbols.at[at];
        if (symbol->space == SPACE_SHARED) {
            symbol->readable_name = readable_name(symbol->name);
            symbol->address =
                shared_slot_address(symbol->external ? DYNAMIC_SHARED_SLOT : next_slot++);
        } else if (has_storage(symbol)) {
            RegionKind kind = symbol->managed                ? REGION_MANAGED
                              : symbol->space == SPACE_CONST ? REGION_CONSTANT
                                                             : REGION_DEVICE;
            Region *region = region_new(kind, larger(symbol->size, 1), 0);
            if (region == NULL) {
                stop_unsupported(0, phrase("the variable %s does not fit in memory", symbol->name),
                                 rules.by_program ? "make it smaller" : "raise --memory");
            }
            region->name = symbol->readable_name = readable_name(symbol->name);
            symbol->address = region->base;
        }
    }
    if (next_slot > RESERVED_SHARED_SLOT) {
        stop_unsupported(0, phrase("one file has over 4000 shared variables"), "split the file");
    }
    for (size_t at = 0; at < module->symbols.count; at++) {
        if (has_storage(&module->symbols.at[at])) {
            set_initial_values(module, &module->symbols.at[at]);
        }
    }
}

static Module *load(Unit *unit) {
    if (unit->module != NULL) {
        return unit->module;
    }
    if (unit->ptx.text == NULL) {
        stop_unsupported(0, phrase("the program holds machine code for a GPU, but no PTX"),
                         "build it with nvcc -arch=sm_80 -no-compress, and without -rdc");
    }
    if (unit->ptx.target > modules_target()) {
        stop_unsupported(0,
                         phrase("the program's PTX needs compute capability %d, but %s is %d",
                                unit->ptx.target, CAPABILITY_VARIABLE, modules_target()),
                         "raise or unset it, or build for that capability too");
    }
    if (unit->ptx.compressed) {
        stop_unsupported(0, phrase("the program's PTX is compressed"),
                         "build it with nvcc -no-compress");
    }
    char *text = copy_text(unit->ptx.text, unit->ptx.length);
    unit->module = module_parse(text);
    free(text);
    if (unit->module->error.text[0] != '\0') {
        stop_unsupported(
            0, phrase("warpsim cannot read the program's PTX: %s", unit->module->error.text),
            "nvcc -ptx shows that line; do without what led to it, such as a texture");
    }
    place_variables(unit->module);
    return unit->module;
}

static const Symbol *symbol_of(const Entry *entry) {
    const Module *module = load(entry->unit);
    int symbol = module_find(module, 0, entry->name);
    return symbol >= 0 ? &module->symbols.at[symbol] : NULL;
}

static Entry *entry_for(const void *host) {
    for (size_t at = 0; at < entries.count && host != NULL; at++) {
        if (entries.at[at].host == host) {
            return &entries.at[at];
        }
    }
    return NULL;
}

Kernel *kernel_for(const void *host_function) {
    Entry *entry = entry_for(host_function);
    const Symbol *symbol = entry != NULL && entry->kernel == NULL ? symbol_of(entry) : NULL;
    if (symbol != NULL && symbol->space == SPACE_FUNCTION) {
        entry->kernel = kernel_new(entry->unit->module->functions.at[symbol->address]);
    }
    return entry != NULL ? entry->kernel : NULL;
}

Region *variable_for(const void *host_variable) {
    const Entry *entry = entry_for(host_variable);
    const Symbol *symbol = entry != NULL ? symbol_of(entry) : NULL;
    return symbol != NULL && has_storage(symbol) ? region_near(symbol->address) : NULL;
}

int modules_target(void) {
    int target = OLDEST_CAPABILITY;
    for (size_t at = 0; at < units.count; at++) {
        target = (int)larger(target, units.at[at]->ptx.target);
    }
    return (int)smaller(target, setting(CAPABILITY_VARIABLE, ANY_CAPABILITY));
}

EXPORTED Unit *__cudaRegisterFatBinary(const void *wrapper) {
    runtime_enter(false);
    Unit *unit = *APPEND(units) = allocate(1, sizeof(Unit));
    unit->ptx = fatbin_find_ptx(wrapper);
    runtime_leave(cudaSuccess);
    return unit;
}

// The real runtime takes more arguments than these, which nothing here needs.
EXPORTED void __cudaRegisterFunction(Unit *unit, const void *host, UNUSED const void *device,
                                     const char *name) {
    *APPEND(entries) = (Entry){.host = host, .unit = unit, .name = name};
}

EXPORTED void __cudaRegisterVar(Unit *unit, const void *host, const void *device,
                                const char *name) {
    __cudaRegisterFunction(unit, host, device, name);
}

// The host reaches a __managed__ variable through a pointer, with no call to tell us, so its file
// is loaded at once.
EXPORTED void __cudaRegisterManagedVar(Unit *unit, void **pointer, UNUSED const void *device,
                                       const char *name) {
    runtime_enter(false);
    Entry *entry = APPEND(entries);
    *entry = (Entry){.unit = unit, .name = name};
    const Symbol *symbol = symbol_of(entry);
    entry->host = *pointer = symbol != NULL ? (void *)symbol->address : NULL;
    runtime_leave(cudaSuccess);
}

EXPORTED char __cudaInitModule(UNUSED Unit *unit) {
    return true;
}

EXPORTED void __cudaRegisterFatBinaryEnd(UNUSED Unit *unit) {
}

EXPORTED void __cudaUnregisterFatBinary(UNUSED Unit *unit) {
}

API(cudaGetSymbolAddress, (void **address, const void *symbol),
    variable_for(symbol) == NULL ? cudaErrorInvalidSymbol
                                 : GIVE(address, (void *)variable_for(symbol)->base))
API(cudaGetSymbolSize, (size_t *size, const void *symbol),
    variable_for(symbol) == NULL ? cudaErrorInvalidSymbol : GIVE(size, variable_for(symbol)->size))
