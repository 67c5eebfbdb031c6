#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>

#include "base/util.h"
#include "process/seccomp.h"

#if defined(__x86_64__) || defined(__aarch64__)

#ifdef __x86_64__
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

static const uint32_t allowed_calls[] = {
	SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_lseek, SYS_close, SYS_dup,
	SYS_dup3, SYS_ppoll, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_getdents64, SYS_readlinkat,
	SYS_faccessat, SYS_faccessat2, SYS_getcwd, SYS_brk, SYS_mmap, SYS_mremap, SYS_mprotect,
	SYS_madvise, SYS_munmap, SYS_execve, SYS_exit, SYS_exit_group, SYS_rt_sigaction,
	SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall, SYS_futex,
	SYS_set_tid_address, SYS_set_robust_list, SYS_rseq, SYS_getrandom, SYS_getpid, SYS_getppid,
	SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getrusage, SYS_sysinfo,
	SYS_uname, SYS_clock_gettime, SYS_gettimeofday, SYS_clock_nanosleep,
#ifdef __x86_64__
	SYS_arch_prctl, SYS_access, SYS_dup2, SYS_poll, SYS_stat, SYS_lstat, SYS_readlink
#endif
};

/* Allowed unless that argument has one of those bits. */
static const struct {
	uint32_t number, argument, bits;
} restricted_calls[] = {
	{ SYS_openat, 2, O_TRUNC }, /* which Landlock lets through on a readable file */
	{ SYS_fcntl, 1, F_SETOWN }, /* every command that aims a signal has this bit */
	{ SYS_prlimit64, 0, UINT32_MAX }, /* another process's limits */
};

#define X32_CALL 0x40000000 /* set in the call numbers of the x32 ABI */

#define LOAD(offset) ((struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset))
#define SKIP(test, value, if_so, if_not) \
	((struct sock_filter)BPF_JUMP(BPF_JMP | (test) | BPF_K, value, if_so, if_not))
#define ALLOW ((struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW))
#define REFUSE ((struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES))

bool
seccomp_allow_computing(void)
{
	struct sock_filter code[5 + 2 * nitems(allowed_calls) + 5 * nitems(restricted_calls)];
	struct sock_fprog program = { .len = nitems(code), .filter = code };
	struct sock_filter *next = code;

	*next++ = LOAD(offsetof(struct seccomp_data, arch));
	*next++ = SKIP(BPF_JEQ, OWN_ARCHITECTURE, 1, 0);
	*next++ = REFUSE;
	*next++ = LOAD(offsetof(struct seccomp_data, nr));
	for (size_t i = 0; i < nitems(allowed_calls); i++) {
		*next++ = SKIP(BPF_JEQ, allowed_calls[i], 0, 1);
		*next++ = ALLOW;
	}
	for (size_t i = 0; i < nitems(restricted_calls); i++) {
		*next++ = SKIP(BPF_JEQ, restricted_calls[i].number, 0, 4);
		*next++ = LOAD(offsetof(struct seccomp_data, args) +
		    sizeof(uint64_t) * restricted_calls[i].argument);
		*next++ = SKIP(BPF_JSET, restricted_calls[i].bits, 1, 0);
		*next++ = ALLOW;
		*next++ = REFUSE;
	}
	*next = REFUSE;
	return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

bool
seccomp_refuse_truncate(void)
{
	struct sock_filter code[] = { LOAD(offsetof(struct seccomp_data, arch)),
		SKIP(BPF_JEQ, OWN_ARCHITECTURE, 0, 4), LOAD(offsetof(struct seccomp_data, nr)),
		SKIP(BPF_JSET, X32_CALL, 2, 0), SKIP(BPF_JEQ, SYS_truncate, 1, 0), ALLOW, REFUSE };
	struct sock_fprog program = { .len = nitems(code), .filter = code };

	return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

/*
 * A filter cannot read connect()'s address, so the socket itself is refused.  A pair of datagram
 * sockets could be aimed anew, and io_uring makes sockets with no system call.
 */
bool
seccomp_refuse_unix_sockets(void)
{
	struct sock_filter code[] = {
		LOAD(offsetof(struct seccomp_data, arch)),
		SKIP(BPF_JEQ, OWN_ARCHITECTURE, 1, 0),
		REFUSE,
		LOAD(offsetof(struct seccomp_data, nr)),
		SKIP(BPF_JSET, X32_CALL, 1, 0),
		SKIP(BPF_JEQ, SYS_io_uring_setup, 0, 1),
		REFUSE,

		SKIP(BPF_JEQ, SYS_socket, 0, 4),
		LOAD(offsetof(struct seccomp_data, args[0])),
		SKIP(BPF_JEQ, AF_UNIX, 0, 1),
		REFUSE,
		ALLOW,

		SKIP(BPF_JEQ, SYS_socketpair, 0, 5),
		LOAD(offsetof(struct seccomp_data, args[1])),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, ~(uint32_t)(SOCK_CLOEXEC | SOCK_NONBLOCK)),
		SKIP(BPF_JEQ, SOCK_STREAM, 2, 0),
		SKIP(BPF_JEQ, SOCK_SEQPACKET, 1, 0),
		REFUSE,
		ALLOW,
	};
	struct sock_fprog program = { .len = nitems(code), .filter = code };

	return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

#else

bool
seccomp_allow_computing(void)
{
	errno = ENOTSUP;
	return false;
}

bool
seccomp_refuse_truncate(void)
{
	return seccomp_allow_computing();
}

bool
seccomp_refuse_unix_sockets(void)
{
	return seccomp_allow_computing();
}

#endif
