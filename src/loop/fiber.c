/* The fortified longjmp() takes a jump to another stack for a mistake. */
#undef _FORTIFY_SOURCE

#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "base/log.h"
#include "loop/fiber.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>
#else
#define __sanitizer_start_switch_fiber(fake_stack, bottom, size) ((void)(fake_stack))
#define __sanitizer_finish_switch_fiber(fake_stack, bottom, size) ((void)(fake_stack))
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

struct fiber_context {
	ucontext_t start;
	jmp_buf paused;
	bool has_paused;
};

struct fiber {
	struct fiber_context inside, outside;
	char *mapping;
	size_t mapping_size;
	void (*run)(void *);
	void *arg;

	/* ASan must be told which stack each switch leads to. */
	const void *outside_stack;
	size_t outside_stack_size;
};

/* makecontext() passes only ints, so a fiber finds itself here when it starts. */
static struct fiber *resuming;

/* Never returns, so that a fiber is set up once and used many times. */
static void
fiber_main(void)
{
	struct fiber *fiber = resuming;

	__sanitizer_finish_switch_fiber(NULL, &fiber->outside_stack, &fiber->outside_stack_size);
	for (;;) {
		/* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): set anew during the pause */
		fiber->run(fiber->arg);
		fiber->run = NULL;
		fiber_pause(fiber);
	}
}

static void
set_stack(ucontext_t *context, char *stack, size_t size)
{
	getcontext(context);
	context->uc_stack.ss_sp = stack;
	context->uc_stack.ss_size = size;
	makecontext(context, fiber_main, 0);
}

struct fiber *
fiber_new(size_t stack_size)
{
	struct fiber *fiber = xcalloc(1, sizeof(*fiber));
	size_t guard = (size_t)sysconf(_SC_PAGESIZE);

	fiber->mapping_size = guard + stack_size;
	fiber->mapping = mmap(NULL, fiber->mapping_size, PROT_READ | PROT_WRITE,
	    MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
	if (fiber->mapping == MAP_FAILED || mprotect(fiber->mapping, guard, PROT_NONE) != 0)
		log_fatal("out of memory for a stack");
	set_stack(&fiber->inside.start, fiber->mapping + guard, stack_size);
	return fiber;
}

void
fiber_free(struct fiber *fiber)
{
	ASAN_UNPOISON_MEMORY_REGION(fiber->mapping, fiber->mapping_size);
	munmap(fiber->mapping, fiber->mapping_size);
	free(fiber);
}

void
fiber_assign(struct fiber *fiber, void (*run)(void *), void *arg)
{
	fiber->run = run;
	fiber->arg = arg;
}

/*
 * swapcontext() would do, but it makes a system call.  At that and at longjmp(), ASan forgets the
 * stack's red zones.
 */
static void
switch_context(struct fiber_context *from, struct fiber_context *to)
{
#ifdef __SANITIZE_ADDRESS__
	volatile bool back = false;

	getcontext(&from->start);
	if (back)
		return;
	back = true;
#else
	from->has_paused = true;
	if (_setjmp(from->paused) != 0)
		return;
	if (to->has_paused)
		_longjmp(to->paused, 1);
#endif
	setcontext(&to->start);
}

bool
fiber_resume(struct fiber *fiber)
{
	void *fake_stack = NULL;

	resuming = fiber;
	__sanitizer_start_switch_fiber(&fake_stack, fiber->mapping, fiber->mapping_size);
	switch_context(&fiber->outside, &fiber->inside);
	__sanitizer_finish_switch_fiber(fake_stack, NULL, NULL);
	return fiber->run == NULL;
}

void
fiber_pause(struct fiber *fiber)
{
	void *fake_stack = NULL;

	__sanitizer_start_switch_fiber(
	    &fake_stack, fiber->outside_stack, fiber->outside_stack_size);
	switch_context(&fiber->inside, &fiber->outside);
	__sanitizer_finish_switch_fiber(
	    fake_stack, &fiber->outside_stack, &fiber->outside_stack_size);
}
