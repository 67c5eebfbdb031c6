check_PROGRAMS = t/unit/run
TESTS = t/unit/run
# Without these, Criterion passes a test that leaks or has undefined behaviour.
TESTS_ENVIRONMENT = ASAN_OPTIONS=abort_on_error=1 UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1

t_unit_run_CPPFLAGS = $(AM_CPPFLAGS) $(CRITERION_CFLAGS)
t_unit_run_LDADD = $(LDADD) $(CRITERION_LIBS)
include t/unit/local.mk

check_PROGRAMS += t/interop/post-process
t_interop_post_process_SOURCES = t/interop/post_process.c

EXTRA_DIST += t/conftest.py t/demo.py t/demo_desktop.py t/demo_sign_in.py \
	t/demo_workspaces.py t/lint t/lint.yml t/mypy.ini t/pytest.ini t/fixtures t/fuzz t/host t/module \
	$(srcdir)/t/*/*.py $(srcdir)/t/interop/*.* t/containers/environment.yml

EXTRA_PROGRAMS = t/bench/floor
CLEANFILES += $(EXTRA_PROGRAMS)
EXTRA_DIST += t/bench/load.lua

bench: all t/bench/floor
	FACETD_BUILD='$(abs_builddir)' PYTHONPATH='$(srcdir)/t' /usr/bin/python3 -m bench $(BENCH)
.PHONY: bench
include t/mcp/local.mk
