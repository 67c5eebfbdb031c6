bin_SCRIPTS += facetd-import
dist_man_MANS += man/facetd-import.8
EXTRA_DIST += src/import/facetd_import.py
CLEANFILES += facetd-import

facetd-import: src/import/facetd_import.py
	$(AM_V_GEN)$(INSTALL_SCRIPT) $(srcdir)/src/import/facetd_import.py $@
