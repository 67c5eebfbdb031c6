if WORKSPACES
bin_PROGRAMS += facet-workspaces
dist_man_MANS += man/facet-workspaces.8 man/facet-workspaces.conf.5
endif
facet_workspaces_SOURCES = \
	src/workspaces/admin.c \
	src/workspaces/agents.h \
	src/workspaces/call.c src/workspaces/call.h \
	src/workspaces/command.h \
	src/workspaces/device/agent.c \
	src/workspaces/device/branch.c src/workspaces/device/branch.h \
	src/workspaces/device/commands.c \
	src/workspaces/device/create.c \
	src/workspaces/device/delete.c \
	src/workspaces/device/files.c src/workspaces/device/files.h \
	src/workspaces/device/git.c src/workspaces/device/git.h \
	src/workspaces/device/hooks.c src/workspaces/device/hooks.h \
	src/workspaces/device/job.c src/workspaces/device/job.h \
	src/workspaces/device/event_stream.c src/workspaces/device/event_stream.h \
	src/workspaces/device/post.c src/workspaces/device/post.h \
	src/workspaces/device/program.c src/workspaces/device/program.h \
	src/workspaces/device/projects.c src/workspaces/device/projects.h \
	src/workspaces/device/settings.c src/workspaces/device/settings.h \
	src/workspaces/device/state.c src/workspaces/device/state.h \
	src/workspaces/device/tmux.c src/workspaces/device/tmux.h \
	src/workspaces/device/trash.c src/workspaces/device/trash.h \
	src/workspaces/device/unsaved.c src/workspaces/device/unsaved.h \
	src/workspaces/device/views.c \
	src/workspaces/device/work.c src/workspaces/device/work.h \
	src/workspaces/failure.c src/workspaces/failure.h \
	src/workspaces/keys.c src/workspaces/keys.h \
	src/workspaces/event_streams.c src/workspaces/event_streams.h \
	src/workspaces/main.c \
	src/workspaces/protocol.h \
	src/workspaces/relay.c src/workspaces/relay.h \
	src/workspaces/relayed.c \
	src/workspaces/serve.c \
	src/workspaces/service.c src/workspaces/service.h \
	src/workspaces/settings.c src/workspaces/settings.h \
	src/workspaces/slug.c src/workspaces/slug.h \
	src/workspaces/store.c src/workspaces/store.h \
	src/workspaces/dispatcher.c src/workspaces/dispatcher.h \
	src/workspaces/tasks.h \
	src/workspaces/tasks_read.c \
	src/workspaces/tasks_write.c \
	src/workspaces/team.c \
	src/workspaces/tool.c src/workspaces/tool.h

# The assembler includes them, which the compiler's list of dependencies does not show.
migrations = src/workspaces/migrations/001.sql src/workspaces/migrations/002.sql
EXTRA_DIST += $(migrations)
src/workspaces/service.$(OBJEXT): $(migrations)
