if DESKTOP
bin_PROGRAMS += facet-desktop
dist_man_MANS += man/facet-desktop.1
endif
facet_desktop_LDADD = $(LDADD) $(WEBSOCKETS_LIBS)
facet_desktop_SOURCES = \
	src/desktop/input_tools.c \
	src/desktop/attach.c \
	src/desktop/transport.h \
	src/desktop/cdp.c src/desktop/cdp.h \
	src/desktop/console.c src/desktop/console.h \
	src/desktop/events.c src/desktop/events.h \
	src/desktop/frames.c src/desktop/frames.h \
	src/desktop/keys.c src/desktop/keys.h \
	src/desktop/launch.c \
	src/desktop/inspect_tools.c \
	src/desktop/main.c \
	src/desktop/page.c src/desktop/page.h \
	src/desktop/pointer.c src/desktop/pointer.h \
	src/desktop/allowlist.c src/desktop/allowlist.h \
	src/desktop/tools.c src/desktop/tools.h \
	src/desktop/commands.c

# The assembler includes it, which the compiler's list of dependencies does not show.
EXTRA_DIST += src/desktop/frame.js
src/desktop/frames.$(OBJEXT): src/desktop/frame.js
