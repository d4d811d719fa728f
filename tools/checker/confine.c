// confine USER PROCESSES MEMORY_MB FILE_MB COMMAND...: runs untrusted code under limits.
//
// Started by root, it first becomes user number USER. A MEMORY_MB of 0 sets no limit.
#define _GNU_SOURCE
#include <errno.h>
#include <grp.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __aarch64__
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#endif

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define JUMP(test, value, if_so, if_not) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, if_so, if_not)

static void must(bool done, const char *what) {
    if (!done) {
        perror(what);
        exit(126);
    }
}

static void limit(int resource, rlim_t most) {
    struct rlimit now;
    must(getrlimit(resource, &now) == 0, "confine: getrlimit");
    most = most < now.rlim_max ? most : now.rlim_max;
    must(setrlimit(resource, &(struct rlimit){most, most}) == 0, "confine: setrlimit");
}

// No network, also where there is no namespace for that; and no leaving the process group, which
// is how the judge ends it all. io_uring could open a socket too, and so could the calls of another
// architecture, whose numbers differ.
static void forbid_calls(void) {
    struct sock_filter rules[] = {
        LOAD(arch),
        JUMP(BPF_JEQ, OWN_ARCHITECTURE, 0, 9),
        LOAD(nr),
        JUMP(BPF_JGE, 0x40000000, 7, 0),
        JUMP(BPF_JEQ, SYS_setsid, 6, 0),
        JUMP(BPF_JEQ, SYS_setpgid, 5, 0),
        JUMP(BPF_JEQ, SYS_io_uring_setup, 4, 0),
        JUMP(BPF_JEQ, SYS_socket, 0, 2),
        LOAD(args[0]),
        JUMP(BPF_JEQ, AF_UNIX, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
    };
    struct sock_fprog filter = {sizeof rules / sizeof rules[0], rules};
    must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
             prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0,
         "confine: seccomp");
}

int main(int argc, char **argv) {
    errno = EINVAL;
    must(argc > 5, "confine");
    FILE *score = fopen("/proc/self/oom_score_adj", "w"); // If memory runs out, this goes first.
    if (score != NULL) {
        fputs("1000", score);
        fclose(score);
    }
    if (geteuid() == 0) {
        uid_t user = (uid_t)strtoul(argv[1], NULL, 10);
        must(user != 0 && setgroups(0, NULL) == 0 && setgid(user) == 0 && setuid(user) == 0,
             "confine: cannot give up root");
    }
    rlim_t memory_mb = strtoul(argv[3], NULL, 10);
    limit(RLIMIT_NPROC, strtoul(argv[2], NULL, 10));
    limit(RLIMIT_AS, memory_mb > 0 ? memory_mb << 20 : RLIM_INFINITY);
    limit(RLIMIT_FSIZE, strtoul(argv[4], NULL, 10) << 20);
    limit(RLIMIT_NOFILE, 256);
    limit(RLIMIT_CORE, 0);
    forbid_calls();
    execvp(argv[5], argv + 5);
    must(false, argv[5]);
}
