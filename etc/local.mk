# Distributions differ on these; set them on make's command line.
unitdir = $(prefix)/lib/systemd/system
sysusersdir = $(prefix)/lib/sysusers.d
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions

unit_DATA = facetd.service facetd@.service
dist_sysusers_DATA = etc/sysusers/facetd.conf
dist_bashcompletion_DATA = etc/completion/facetd.bash
dist_zshcompletion_DATA = etc/completion/_facetd
dist_pkgdata_DATA = etc/role.sql
EXTRA_DIST += etc/facetd.conf etc/facetd.service.in
CLEANFILES += $(unit_DATA)

facetd.service: etc/facetd.service.in Makefile
	$(AM_V_GEN)$(SED) -e 's|@bindir[@]|$(bindir)|' -e 's|@sysconfdir[@]|$(sysconfdir)|' \
	    $(srcdir)/etc/facetd.service.in >$@

facetd@.service: facetd.service
	$(AM_V_GEN)$(SED) -e 's|^Description=.*|&, instance %i|' -e 's|^ExecStart=.*|& --instance %i|' \
	    -e '/^RuntimeDirectory=/d' facetd.service >$@

# Once the operator has edited it, neither target touches the configuration.
config_folder = $(DESTDIR)$(sysconfdir)/facetd

install-exec-local:
	umask 022 && $(MKDIR_P) '$(config_folder)'
	test -e '$(config_folder)/credentials' || mkdir -m 700 '$(config_folder)/credentials'
	test -e '$(config_folder)/facetd.conf' || test -L '$(config_folder)/facetd.conf' || \
	    $(INSTALL_DATA) $(srcdir)/etc/facetd.conf '$(config_folder)'

uninstall-local:
	if cmp -s $(srcdir)/etc/facetd.conf '$(config_folder)/facetd.conf'; then \
	    rm '$(config_folder)/facetd.conf'; fi
