#include "memory/region.h"

#include "base/settings.h"
#include "check/race.h"

#include <sys/mman.h>

// Linux puts programs, libraries and heaps above this range or below it.
static const uint64_t ARENA = (uint64_t)0x2000 << 32;
static const uint64_t ARENA_END = (uint64_t)0x4f00 << 32;

Regions host_regions;
static Regions in_arena; // In order of address.
static uint64_t next_address = ARENA;
static uint64_t used;

uint64_t memory_cap(void) {
    return setting(MEMORY_VARIABLE, DEFAULT_MEMORY_MB) << 20;
}

uint64_t memory_used(void) {
    return used;
}

// Pinned memory is the host's, and does not count against the cap.
static uint64_t cost_of(RegionKind kind, uint64_t size) {
    return kind == REGION_PINNED || kind == REGION_REGISTERED ? 0 : round_up(size, 512);
}

// At first there is room for any int index to stray, and less as the arena fills.
static uint64_t margin(void) {
    return (uint64_t)1 << (in_arena.count < 256 ? 35 : in_arena.count < 8192 ? 29 : 21);
}

static bool give_storage(Region *region) {
    if (!region_is_hosts(region)) {
        region->data = calloc(region->size, 1);
        region->state = calloc(region->size, 1);
        return region->data != NULL && region->state != NULL;
    }
    uint64_t bytes = round_up(region->size, PAGE);
    void *memory = mmap((void *)region->base, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if ((uint64_t)memory != region->base) {
        return false;
    }
    region->data = memory;
    *APPEND(host_regions) = region;
    if (region->kind == REGION_MANAGED) {
        region->page_on_device = allocate(bytes / PAGE, 1);
        for (uint64_t word = 0; word < bytes / 4; word++) {
            ((uint32_t *)memory)[word] = MANAGED_FILLER;
        }
    }
    return true;
}

Region *region_new(RegionKind kind, uint64_t size, HostPlace place) {
    uint64_t base = next_address + margin();
    if (size >= ARENA_END - smaller(base, ARENA_END) || used + cost_of(kind, size) > memory_cap()) {
        return NULL;
    }
    Region *region = allocate(1, sizeof(Region));
    *region = (Region){.kind = kind, .base = base, .size = size, .made_at = place};
    if (!give_storage(region)) {
        free(region->data);
        free(region->state);
        free(region);
        return NULL;
    }
    next_address = round_up(base + size, 1 << 21) + margin();
    used += cost_of(kind, size);
    return *APPEND(in_arena) = region;
}

Region *region_register(void *memory, uint64_t size, HostPlace place) {
    Region *region = *APPEND(host_regions) = allocate(1, sizeof(Region));
    *region = (Region){.kind = REGION_REGISTERED,
                       .base = (uint64_t)memory,
                       .size = size,
                       .data = memory,
                       .made_at = place};
    return region;
}

void region_free(Region *region, HostPlace place) {
    for (size_t at = 0; at < host_regions.count; at++) {
        if (host_regions.at[at] == region) {
            host_regions.at[at] = host_regions.at[--host_regions.count];
        }
    }
    if (!region_is_hosts(region)) {
        free(region->data);
    } else if (region->kind != REGION_REGISTERED) {
        munmap(region->data, round_up(region->size, PAGE));
    }
    history_free(region);
    free(region->state);
    free(region->page_on_device);
    region->data = region->state = region->page_on_device = NULL;
    region->freed = true;
    region->freed_at = place;
    used -= cost_of(region->kind, region->size);
}

static bool is_unfreed_allocation(const Region *region) {
    return !region->freed && region->name == NULL;
}

void region_free_allocations(HostPlace place) {
    for (size_t at = 0; at < in_arena.count; at++) {
        if (is_unfreed_allocation(in_arena.at[at])) {
            region_free(in_arena.at[at], place);
        }
    }
}

Region *region_first_unfreed(void) {
    for (size_t at = 0; at < in_arena.count; at++) {
        if (is_unfreed_allocation(in_arena.at[at])) {
            return in_arena.at[at];
        }
    }
    return NULL;
}

bool region_may_be_at(uint64_t address) {
    return address >= ARENA && address < ARENA_END;
}

Region *region_near(uint64_t address) {
    if (address < ARENA || address >= next_address) {
        for (size_t at = 0; at < host_regions.count; at++) {
            if (region_holds(host_regions.at[at], address, 1)) {
                return host_regions.at[at];
            }
        }
        return NULL;
    }
    size_t low = 0; // Ends as the last region that starts at or before the address, if any does.
    for (size_t high = in_arena.count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(in_arena.at[middle]->base <= address ? &low : &high) = middle;
    }
    Region *before = in_arena.at[low];
    uint64_t end = before->base + before->size;
    bool next_is_nearer = address > end && low + 1 < in_arena.count &&
                          in_arena.at[low + 1]->base - address < address - end;
    return in_arena.at[low + next_is_nearer];
}

bool host_has_mapped(uint64_t address, uint64_t bytes) {
    uint64_t start = address / PAGE * PAGE;
    return address + bytes >= address &&
           msync((void *)start, address + bytes - start, MS_ASYNC) == 0;
}
