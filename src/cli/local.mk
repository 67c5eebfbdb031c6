libfacet_a_SOURCES += src/cli/settings.c src/cli/settings.h src/cli/withheld.c src/cli/withheld.h
libfacet_a_SOURCES += src/cli/setup/draft.c src/cli/setup/draft.h \
	src/cli/setup/logins.c src/cli/setup/logins.h

bin_PROGRAMS = facetd
facetd_LDADD = $(LDADD) $(ALLOCATOR_LIBS)
facetd_SOURCES = \
	src/cli/audit.c \
	src/cli/audit_print.c src/cli/audit_print.h \
	src/cli/check.c src/cli/check.h src/cli/check_extensions.c \
	src/cli/check_readable.c \
	src/cli/check_speedup.c \
	src/cli/check_superset.c \
	src/cli/check_tls.c \
	src/cli/check_sign_in.c \
	src/cli/choices.c \
	src/cli/choices_print.c src/cli/choices_print.h \
	src/cli/command.h \
	src/cli/configured_service.c src/cli/configured_service.h \
	src/cli/main.c \
	src/cli/migrate.c \
	src/cli/monitor.c src/cli/monitor.h \
	src/cli/poller.c src/cli/poller.h \
	src/cli/reload.c src/cli/reload.h \
	src/cli/runtime.c src/cli/runtime.h \
	src/cli/search_preparer.c src/cli/search_preparer.h \
	src/cli/serve.c \
	src/cli/setup/changes.c src/cli/setup/changes.h \
	src/cli/setup/clients.c src/cli/setup/clients.h \
	src/cli/setup/files.c src/cli/setup/files.h \
	src/cli/setup/import.c src/cli/setup/import.h \
	src/cli/setup/options.c src/cli/setup/options.h \
	src/cli/setup/plan.c src/cli/setup/plan.h \
	src/cli/setup/prompt.c src/cli/setup/prompt.h \
	src/cli/setup/role.c src/cli/setup/role.h \
	src/cli/setup/setup.c \
	src/cli/setup/speedup.c src/cli/setup/speedup.h \
	src/cli/stdio.c \
	src/cli/terminal.c src/cli/terminal.h \
	src/cli/token.c

# The assembler includes them, which the compiler's list of dependencies does not show.
src/cli/setup/files.$(OBJEXT): etc/facetd.conf
src/cli/setup/role.$(OBJEXT): etc/role.sql
