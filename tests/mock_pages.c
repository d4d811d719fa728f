// Preloaded, this makes Linux seem to have pages of PAGE_BYTES: it says so, refuses an address
// that is not a multiple of them, and rounds each length up.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef PAGE_BYTES
#define PAGE_BYTES 65536
#endif

static long real_sysconf(int name) {
    long (*real)(int) = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "sysconf");
    return real(name);
}

long sysconf(int name) {
    return name == _SC_PAGESIZE ? PAGE_BYTES : real_sysconf(name);
}

static int in_whole_pages(long call, const void *start, size_t bytes, int flags) {
    if ((uintptr_t)start % PAGE_BYTES != 0) {
        errno = EINVAL;
        return -1;
    }
    return (int)syscall(call, start, (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES, flags);
}

int mprotect(void *start, size_t bytes, int protection) {
    return in_whole_pages(SYS_mprotect, start, bytes, protection);
}

// The stack and the heap are not really aligned, so this asks only about the last byte.
int msync(void *start, size_t bytes, int flags) {
    if ((uintptr_t)start % PAGE_BYTES != 0) {
        errno = EINVAL;
        return -1;
    }
    uintptr_t last = (uintptr_t)start + bytes - 1;
    return (int)syscall(SYS_msync, last - last % (uintptr_t)real_sysconf(_SC_PAGESIZE), 1, flags);
}
