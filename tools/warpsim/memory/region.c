#include "memory/region.h"

#include "base/settings.h"
#include "check/race.h"

#include <sys/mman.h>
#include <unistd.h>

// Linux puts programs, libraries and heaps above this range or below it. That is with addresses of
// 47 bits or more. On aarch64 it may have 42 or 39, and then all is smaller in proportion.
static uint64_t arena = (uint64_t)0x2000 << 32;
static uint64_t arena_end = (uint64_t)0x4f00 << 32;
static int missing_bits;
enum { MOST_MISSING_BITS = 8, ALIGNMENT_BITS = 21 };

Regions host_regions;
static Regions in_arena; // In order of address.
static uint64_t next_address;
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

uint64_t host_page(void) {
    return (uint64_t)sysconf(_SC_PAGESIZE);
}

uint64_t host_page_start(uint64_t address) {
    return address / host_page() * host_page();
}

static bool map_at(uint64_t address, uint64_t bytes) {
    void *memory = mmap((void *)address, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (memory != MAP_FAILED && (uint64_t)memory != address) { // An old Linux ignores the flag.
        munmap(memory, bytes);
    }
    return (uint64_t)memory == address;
}

static void place_arena(void) {
    for (int bits = 0; bits <= MOST_MISSING_BITS; bits++) {
        if (map_at(arena_end >> bits, host_page())) {
            munmap((void *)(arena_end >> bits), host_page());
            missing_bits = bits;
            break;
        }
    }
    arena >>= missing_bits;
    arena_end >>= missing_bits;
    next_address = arena;
}

// At first there is room for any int index to stray, and less as the arena fills.
static uint64_t margin(void) {
    int bits = in_arena.count < 256 ? 35 : in_arena.count < 8192 ? 29 : ALIGNMENT_BITS;
    return (uint64_t)1 << larger(bits - missing_bits, ALIGNMENT_BITS);
}

static bool give_storage(Region *region) {
    if (!region_is_hosts(region)) {
        region->data = calloc(region->size, 1);
        region->state = calloc(region->size, 1);
        return region->data != NULL && region->state != NULL;
    }
    uint64_t bytes = round_up(region->size, PAGE);
    if (!map_at(region->base, round_up(bytes, host_page()))) {
        return false;
    }
    region->data = (uint8_t *)region->base;
    *APPEND(host_regions) = region;
    if (region->kind == REGION_MANAGED) {
        region->page_on_device = allocate(bytes / PAGE, 1);
        for (uint64_t word = 0; word < bytes / 4; word++) {
            ((uint32_t *)region->base)[word] = MANAGED_FILLER;
        }
    }
    return true;
}

Region *region_new(RegionKind kind, uint64_t size, HostPlace place) {
    if (next_address == 0) {
        place_arena();
    }
    uint64_t base = next_address + margin();
    if (size >= arena_end - smaller(base, arena_end) || used + cost_of(kind, size) > memory_cap()) {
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
    next_address = round_up(base + size, 1 << ALIGNMENT_BITS) + margin();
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
        munmap(region->data, round_up(region->size, host_page()));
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
    return address >= arena && address < arena_end;
}

Region *region_near(uint64_t address) {
    if (in_arena.count == 0 || address < arena || address >= next_address) {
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
    uint64_t start = host_page_start(address);
    return address + bytes >= address &&
           msync((void *)start, address + bytes - start, MS_ASYNC) == 0;
}
